#pragma once

#include <tracelet/platform/system.hpp>

#if TRACELET_DETAIL_POSIX
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>

namespace tracelet::inline TRACELET_ABI::detail::platform {

/// A closed pipe and a file size limit raise signals that would end the host. While this lives,
/// they are plain errors on this thread.
class quiet_signals {
 public:
  TRACELET_DETAIL_COLD quiet_signals() noexcept {
    sigset_t quiet;
    sigemptyset(&quiet);
    for (int const number : numbers) sigaddset(&quiet, number);
    pthread_sigmask(SIG_BLOCK, &quiet, &before_);
  }
  quiet_signals(quiet_signals const&) = delete;
  quiet_signals& operator=(quiet_signals const&) = delete;
  TRACELET_DETAIL_COLD ~quiet_signals() {
    sigset_t set;
    for (int number : numbers) {
      sigpending(&set);
      if (sigismember(&set, number) != 1 || sigismember(&before_, number) == 1) continue;
      sigemptyset(&set);
      sigaddset(&set, number);
      sigwait(&set, &number);
    }
    pthread_sigmask(SIG_SETMASK, &before_, nullptr);
  }

 private:
  static constexpr int numbers[] = {SIGPIPE, SIGXFSZ};
  sigset_t before_{};
};

TRACELET_DETAIL_COLD inline int write_all(int descriptor, std::string_view bytes) noexcept {
  quiet_signals const quiet;
  while (!bytes.empty()) {
    ssize_t const written = ::write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return errno;
    if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
  }
  return 0;
}

class file {
 public:
  file() = default;
  file(file const&) = delete;
  file& operator=(file const&) = delete;
  ~file() { close(); }

  /// Fails with EEXIST if there is such a file.
  int create(std::string const& path) noexcept { return open(path, O_RDWR | O_CREAT | O_EXCL); }
  int open_to_read(std::string const& path) noexcept { return open(path, O_RDONLY); }

  /// Waits two seconds for a pipe's reader: a blocking open could hang the host's exit for good.
  TRACELET_DETAIL_COLD int open_stream(std::string const& path) noexcept {
    constexpr int flags = O_WRONLY | O_APPEND | O_NOCTTY;
    int error = 0;
    for (int tries = 0; (error = open(path, flags | O_NONBLOCK)) == ENXIO && tries < 200; ++tries) {
      ::usleep(10'000);
    }
    if (error == 0) ::fcntl(descriptor_, F_SETFL, flags);
    return error;
  }

  int write(std::string_view bytes) const noexcept { return write_all(descriptor_, bytes); }

  /// Sets `size` to the number of bytes read, which is 0 at the end.
  int read(char* bytes, std::size_t& size) const noexcept {
    ssize_t const count = ::read(descriptor_, bytes, size);
    size = count > 0 ? static_cast<std::size_t>(count) : 0;
    return count < 0 ? errno : 0;
  }

  TRACELET_DETAIL_COLD int close() noexcept {
    int const error = descriptor_ >= 0 && ::close(descriptor_) != 0 && errno != EINTR ? errno : 0;
    descriptor_ = -1;
    return error;
  }

  int descriptor() const noexcept { return descriptor_; }

 private:
  TRACELET_DETAIL_COLD int open(std::string const& path, int flags) noexcept {
    descriptor_ = ::open(path.c_str(), flags | O_CLOEXEC, 0666);
    return descriptor_ < 0 ? errno : 0;
  }

  int descriptor_ = -1;
};

TRACELET_DETAIL_COLD inline bool is_stream(std::string const& path) noexcept {
  // These stand for a descriptor, even where that leads to a regular file.
  for (std::string_view const prefix : {"/dev/std", "/dev/fd/", "/proc/self/fd/"}) {
    if (path.starts_with(prefix)) return true;
  }
  struct stat info {};
  return ::stat(path.c_str(), &info) == 0 && !S_ISREG(info.st_mode) && !S_ISDIR(info.st_mode);
}

TRACELET_DETAIL_COLD inline std::string follow_links(std::string const& path) {
  char resolved[4096];
  return ::realpath(path.c_str(), resolved) != nullptr ? resolved : path.c_str();
}

TRACELET_DETAIL_COLD inline int make_folders_for(std::string path) noexcept {
  for (std::size_t at = 1; at < path.size(); ++at) {
    if (path[at] != '/') continue;
    path[at] = '\0';
    if (::mkdir(path.c_str(), 0777) != 0 && errno != EEXIST) return errno;
    path[at] = '/';
  }
  return 0;
}

/// A file that its owner made private stays so.
TRACELET_DETAIL_COLD inline int replace_file(std::string const& from,
                                             std::string const& to) noexcept {
  if (struct stat old{}; ::stat(to.c_str(), &old) == 0 && S_ISREG(old.st_mode))
    ::chmod(from.c_str(), old.st_mode & 0777U);
  return ::rename(from.c_str(), to.c_str()) != 0 ? errno : 0;
}

inline void remove_file(std::string const& path) noexcept { ::unlink(path.c_str()); }

/// An advisory lock. Unlike a list in memory, a plugin that shares no symbol with us sees it too,
/// and it ends with the process, so a later run may replace the file.
class file_claim {
 public:
  /// Holds until `release`, or the end of the process.
  TRACELET_DETAIL_COLD void take(std::string const& path) noexcept {
    descriptor_ = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor_ >= 0) ::flock(descriptor_, LOCK_SH | LOCK_NB);
  }
  void release() noexcept {
    if (descriptor_ >= 0) ::close(descriptor_);
    descriptor_ = -1;
  }

  TRACELET_DETAIL_COLD static bool is_taken(std::string const& path) noexcept {
    file probe;
    return probe.open_to_read(path) == 0 && ::flock(probe.descriptor(), LOCK_EX | LOCK_NB) != 0 &&
           errno == EWOULDBLOCK;
  }

 private:
  int descriptor_ = -1;
};

}
#endif
