#pragma once

#include <tracelet/platform/system.hpp>

#if TRACELET_DETAIL_POSIX
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <tracelet/base/fixed_string.hpp>
#include <tracelet/base/text_buffer.hpp>
#include <tracelet/platform/large_files.hpp>
#include <tracelet/platform/signal_mask.hpp>
#include <tracelet/platform/time.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail::platform {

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
    restore_signal_mask(before_);
  }

 private:
  static constexpr int numbers[] = {SIGPIPE, SIGXFSZ};
  sigset_t before_{};
};

#if defined(F_SETNOSIGPIPE)
/// macOS sends SIGPIPE to the process, so another thread would take it. The flag is put back,
/// because the host's own descriptor for a standard stream shares it.
class quiet_pipe {
 public:
  explicit quiet_pipe(int descriptor) noexcept
      : descriptor_(descriptor), was_loud_(::fcntl(descriptor, F_GETNOSIGPIPE) == 0) {
    if (was_loud_) ::fcntl(descriptor_, F_SETNOSIGPIPE, 1);
  }
  quiet_pipe(quiet_pipe const&) = delete;
  quiet_pipe& operator=(quiet_pipe const&) = delete;
  ~quiet_pipe() {
    if (was_loud_) ::fcntl(descriptor_, F_SETNOSIGPIPE, 0);
  }

 private:
  int descriptor_;
  bool was_loud_;
};
#endif

TRACELET_DETAIL_COLD inline int write_all(int descriptor, std::string_view bytes) noexcept {
  quiet_signals const quiet;
#if defined(F_SETNOSIGPIPE)
  quiet_pipe const no_sigpipe(descriptor);
#endif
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
  int create(char const* path) noexcept { return open(path, O_RDWR | O_CREAT | O_EXCL); }
  int open_to_read(char const* path) noexcept { return open(path, O_RDONLY); }

  /// Waits two seconds for a pipe's reader: a blocking open could hang the host's exit for good.
  TRACELET_DETAIL_COLD int open_stream(char const* path) noexcept {
    // Opened anew, a redirected standard stream would not move the host's place in the file.
    int const standard = is_same_text(path, "/dev/stdout")   ? STDOUT_FILENO
                         : is_same_text(path, "/dev/stderr") ? STDERR_FILENO
                                                             : -1;
    if (file_info info{}; look_up(standard, info) && S_ISREG(info.st_mode)) {
      return adopt(::fcntl(standard, F_DUPFD_CLOEXEC, 0));
    }
    constexpr int flags = O_WRONLY | O_APPEND | O_NOCTTY;
    int error = 0;
    for (int tries = 0; (error = open(path, flags | O_NONBLOCK)) == ENXIO && tries < 200; ++tries) {
      ::usleep(10'000);
    }
    if (error == 0) ::fcntl(descriptor_, F_SETFL, flags);
    return error;
  }

  int write(std::string_view bytes) const noexcept {
    return is_still_ours() ? write_all(descriptor_, bytes) : EBADF;
  }

  /// Sets `size` to the number of bytes read, which is 0 at the end.
  int read(char* bytes, std::size_t& size) const noexcept {
    ssize_t const count = ::read(descriptor_, bytes, size);
    size = count > 0 ? static_cast<std::size_t>(count) : 0;
    return count < 0 ? errno : 0;
  }

  TRACELET_DETAIL_COLD int close() noexcept {
    int const error = is_still_ours() && ::close(descriptor_) != 0 && errno != EINTR ? errno : 0;
    descriptor_ = -1;
    return error;
  }

  int descriptor() const noexcept { return descriptor_; }

 private:
  TRACELET_DETAIL_COLD int open(char const* path, int flags) noexcept {
    return adopt(::open(path, flags | O_CLOEXEC | large_file_flag, 0666));
  }

  TRACELET_DETAIL_COLD int adopt(int descriptor) noexcept {
    file_info info{};
    descriptor_ = descriptor;
    if (descriptor < 0 || !look_up(descriptor, info)) return errno;
    device_ = info.st_dev;
    inode_ = info.st_ino;
    return 0;
  }

  /// A daemon closes all descriptors, and the number may then stand for a file of its own.
  TRACELET_DETAIL_COLD bool is_still_ours() const noexcept {
    file_info info{};
    return descriptor_ >= 0 && look_up(descriptor_, info) && info.st_dev == device_ &&
           info.st_ino == inode_;
  }

  int descriptor_ = -1;
  decltype(file_info::st_dev) device_{};
  decltype(file_info::st_ino) inode_{};
};

TRACELET_DETAIL_COLD inline bool is_stream(char const* path) noexcept {
  // These stand for a descriptor, even where that leads to a regular file.
  text_parts const prefixes = {"/dev/std", "/dev/fd/", "/proc/self/fd/"};
  if (find_prefix(path, prefixes) < prefixes.size()) return true;
  file_info info{};
  return look_up(path, info) && !S_ISREG(info.st_mode) && !S_ISDIR(info.st_mode);
}

TRACELET_DETAIL_COLD inline text_buffer follow_links(char const* path) {
  char resolved[4096];
  return {::realpath(path, resolved) != nullptr ? resolved : path};
}

TRACELET_DETAIL_COLD inline int make_folders_for(char const* path) {
  for (std::size_t at = 0; path[at] != '\0'; ++at) {
    if (at == 0 || path[at] != '/') continue;
    text_buffer const folder{std::string_view(path, at)};
    if (::mkdir(folder.c_str(), 0777) != 0 && errno != EEXIST) return errno;
  }
  return 0;
}

/// A file that its owner made private stays so. It gets the exact time, for `was_written_since`:
/// the system's own stamps lag by a tick.
TRACELET_DETAIL_COLD inline int replace_file(char const* from, char const* to) noexcept {
  if (file_info old{}; look_up(to, old) && S_ISREG(old.st_mode)) ::chmod(from, old.st_mode & 0777U);
  timespec times[2] = {{0, UTIME_OMIT}, {}};
  ::clock_gettime(CLOCK_REALTIME, &times[1]);
  ::utimensat(AT_FDCWD, from, times, 0);
  return ::rename(from, to) != 0 ? errno : 0;
}

inline void remove_file(char const* path) noexcept { ::unlink(path); }

/// Whether something was written to `path` between `since_ns`, by the wall clock, and now.
TRACELET_DETAIL_COLD inline bool was_written_since(char const* path,
                                                   std::int64_t since_ns) noexcept {
  file_info info{};
  if (!look_up(path, info) || !S_ISREG(info.st_mode) || info.st_size == 0) return false;
#if defined(__APPLE__)
  timespec const time = info.st_mtimespec;
#else
  timespec const time = info.st_mtim;
#endif
  // Unsigned, so that a time before the start wraps around.
  auto const since = static_cast<std::uint64_t>(since_ns);
  return static_cast<std::uint64_t>(time.tv_sec) * 1'000'000'000 +
             static_cast<std::uint64_t>(time.tv_nsec) - since <=
         wall_ns() - since;
}

/// An advisory lock on the byte of the folder that the name hashes to, so the file need not exist.
/// Unlike a list in memory, other processes and isolated plugins see it, and it ends with the
/// process.
class file_claim {
 public:
  /// False if another has the name. Otherwise it holds until `release`.
  TRACELET_DETAIL_COLD bool take([[maybe_unused]] char const* path) {
#if defined(F_OFD_SETLK)
    text_buffer const target = follow_links(path);
    text_buffer const folder{folder_of(target)};
    std::size_t const name = folder.view().size();
    if (folder_.open_to_read(name == 0 ? "." : folder.c_str()) != 0) return true;
    file_range range{};
    range.l_start = static_cast<std::int64_t>(hash_text(target.c_str() + name) >> 2U);
    range.l_len = 1;
    // A folder takes only shared locks. Of two that lock and then look, at least one sees the
    // other.
    range.l_type = F_RDLCK;
    control_lock(folder_.descriptor(), F_OFD_SETLK, range);
    range.l_type = F_WRLCK;
    if (!control_lock(folder_.descriptor(), F_OFD_GETLK, range) || range.l_type == F_UNLCK) {
      return true;
    }
    release();
    return false;
#else
    return true;
#endif
  }
  void release() noexcept { folder_.close(); }

 private:
  file folder_;
};

}  // namespace detail::platform
}  // namespace TRACELET_ABI
}  // namespace tracelet
#endif
