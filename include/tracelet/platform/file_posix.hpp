#pragma once

#include <tracelet/platform/system.hpp>

#if TRACELET_DETAIL_POSIX
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <ctime>
#include <string_view>
#include <tracelet/base/text.hpp>
#include <tracelet/platform/large_files.hpp>
#include <tracelet/platform/path_posix.hpp>
#include <tracelet/platform/signals/quiet_write.hpp>
#include <utility>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail::platform {

class file {
 public:
  file() = default;
  file(file const&) = delete;
  file& operator=(file const&) = delete;
  ~file() { close(); }

  /// Fails with EEXIST if there is such a file.
  TRACELET_DETAIL_INLINE int create(char const* path, unsigned permissions = ~0U) noexcept {
    return open(path, O_RDWR | O_CREAT | O_EXCL, permissions);
  }
  /// A file that vanishes with the process, however that ends, until `link` gives it a name. Only
  /// some file systems have those.
  TRACELET_DETAIL_INLINE int create_unnamed([[maybe_unused]] char const* folder,
                                            [[maybe_unused]] unsigned permissions) noexcept {
#if defined(O_TMPFILE)
    return open(folder, O_RDWR | O_TMPFILE, permissions);
#else
    return ENOSYS;
#endif
  }
  TRACELET_DETAIL_INLINE int overwrite(char const* path) noexcept {
    return open(path, O_RDWR | O_CREAT | O_TRUNC);
  }
  TRACELET_DETAIL_INLINE int open_to_read(char const* path) noexcept {
    return open(path, O_RDONLY);
  }

  /// Waits two seconds for a pipe's reader: a blocking open could hang the host's exit for good.
  TRACELET_DETAIL_COLD int open_stream(char const* path) noexcept {
    // A socket cannot be opened anew, and a file would not move the host's place in it.
    if (int const named = named_descriptor(path); named >= 0) {
      return adopt(::fcntl(named, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
    }
    constexpr int flags = O_WRONLY | O_APPEND | O_NOCTTY | O_NONBLOCK;
    int error = 0;
    for (int tries = 0; (error = open(path, flags)) == ENXIO && tries < 200; ++tries) {
      ::usleep(10'000);
    }
    return error;
  }

  TRACELET_DETAIL_INLINE int write(std::string_view& rest, int patience_ms) const noexcept {
    return is_still_ours() ? write_all(descriptor_, rest, is_regular_ ? -1 : patience_ms) : EBADF;
  }

  /// Never replaces a file. It also fails without /proc, and where hard links are forbidden.
  TRACELET_DETAIL_COLD bool link(char const* path) const noexcept {
    char own[40];
    own[copy_parts(own, {"/proc/self/fd/", decimal(static_cast<unsigned>(descriptor_))})] = '\0';
    return is_still_ours() && ::linkat(AT_FDCWD, own, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
  }

  /// Copies this file into `copy`, which is empty, and goes on there.
  TRACELET_DETAIL_COLD int move_into(file& copy) noexcept {
    int error = is_still_ours() ? 0 : EBADF;
    char bytes[8192];
    if (error == 0) ::lseek(descriptor_, 0, SEEK_SET);
    for (std::size_t size = 1; error == 0 && size != 0;) {
      error = read(bytes, size = sizeof bytes);
      if (std::string_view rest(bytes, size); error == 0) error = copy.write(rest, -1);
    }
    if (error != 0) return error;
    close();
    return adopt(std::exchange(copy.descriptor_, -1));
  }

  /// Goes on at the end of this file, which lies at `path`, after the host has closed it.
  int reopen(char const* path, int flags = O_APPEND) noexcept {
    return lies_at(path) ? open(path, O_RDWR | flags) : ENOENT;
  }

  bool lies_at(char const* path) const noexcept {
    file_info info;
    return look_up(path, info) && info.st_dev == device_ && info.st_ino == inode_;
  }

  /// Sets the exact time, for `was_written_since`: the system's own stamps lag by a tick.
  TRACELET_DETAIL_INLINE void touch() const noexcept {
    timespec times[2] = {{0, UTIME_OMIT}, {}};
    ::clock_gettime(CLOCK_REALTIME, &times[1]);
    if (is_still_ours()) ::futimens(descriptor_, times);
  }

  /// For a file that goes on growing once it lies at `path`. It only appends: after a truncation, a
  /// write would otherwise leave a hole that hides this from `is_shorter_than`.
  void append_at(char const* path) noexcept {
    if (!is_still_ours()) return;
    ::fcntl(descriptor_, F_SETFL, O_APPEND);
    // Those who watch the folder, or list open files, see the name that it was opened by.
    file named;
    if (lies_at(path) && named.open(path, O_RDWR | O_APPEND) == 0 && named.inode_ == inode_) {
      std::swap(descriptor_, named.descriptor_);
    }
  }
  bool is_shorter_than(std::uint64_t size) const noexcept {
    file_info info;
    return is_regular_ && is_still_ours() && look_up(descriptor_, info) &&
           static_cast<std::uint64_t>(info.st_size) < size;
  }
  int make_empty() const noexcept {
    if (!is_still_ours()) return EBADF;
    return ::ftruncate(descriptor_, 0) != 0 || ::lseek(descriptor_, 0, SEEK_SET) != 0 ? errno : 0;
  }

  unsigned permissions() const noexcept {
    file_info info;
    return look_up(descriptor_, info) ? info.st_mode & 0777U : 0600U;
  }

  /// Does nothing if the file has fewer bytes.
  void seek_to_last(int bytes) const noexcept { ::lseek(descriptor_, -bytes, SEEK_END); }

  /// Sets `size` to the number of bytes read, which is 0 at the end.
  TRACELET_DETAIL_INLINE int read(char* bytes, std::size_t& size) const noexcept {
    ssize_t const count = ::read(descriptor_, bytes, size);
    size = count > 0 ? static_cast<std::size_t>(count) : 0;
    return count < 0 ? errno : 0;
  }

  TRACELET_DETAIL_COLD int close() noexcept {
    int const error = is_still_ours() && ::close(descriptor_) != 0 && errno != EINTR ? errno : 0;
    descriptor_ = -1;
    return error;
  }

  /// A daemon closes all descriptors, and the number may then stand for a file of its own.
  TRACELET_DETAIL_COLD bool is_still_ours() const noexcept {
    file_info info;
    return descriptor_ >= 0 && look_up(descriptor_, info) && info.st_dev == device_ &&
           info.st_ino == inode_;
  }

  bool is_open() const noexcept { return descriptor_ >= 0; }
  int descriptor() const noexcept { return descriptor_; }

 private:
  /// A daemon closes descriptors 0 to 2, and still writes to them. So any that are free are taken
  /// up for the moment.
  TRACELET_DETAIL_COLD int open(char const* path, int flags, unsigned permissions = ~0U) noexcept {
    int const plug = ::open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (plug >= 0 && plug <= STDERR_FILENO) {
      int const error = open(path, flags, permissions);
      ::close(plug);
      return error;
    }
    if (plug >= 0) ::close(plug);
    int const error = adopt(::open(path, flags | O_CLOEXEC | large_file_flag, permissions & 0666U));
    // The umask is only for files that have no model.
    if (error == 0 && permissions != ~0U) ::fchmod(descriptor_, static_cast<mode_t>(permissions));
    return error;
  }

  TRACELET_DETAIL_COLD int adopt(int descriptor) noexcept {
    file_info info;
    descriptor_ = descriptor;
    if (descriptor < 0 || !look_up(descriptor, info)) return errno;
    device_ = info.st_dev;
    inode_ = info.st_ino;
    is_regular_ = S_ISREG(info.st_mode);
    return 0;
  }

  int descriptor_ = -1;
  bool is_regular_ = false;
  decltype(file_info::st_dev) device_{};
  decltype(file_info::st_ino) inode_{};
};

}  // namespace detail::platform
}  // namespace TRACELET_ABI
}  // namespace tracelet
#endif
