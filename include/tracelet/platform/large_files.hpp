#pragma once

#include <tracelet/platform/system.hpp>

#if TRACELET_DETAIL_POSIX
#include <fcntl.h>
#include <sys/stat.h>

// On 32-bit glibc and Android, the plain calls have 32-bit sizes, offsets or inode numbers unless
// the program defines _FILE_OFFSET_BITS, which a header cannot do for it. These have 64 bits
// everywhere. They are always inlined, since the files of one program may differ in _TIME_BITS.

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail::platform {

#if (defined(__GLIBC__) || TRACELET_DETAIL_ANDROID) && !defined(__LP64__)

using file_info = struct stat64;
using file_range = struct flock64;
inline constexpr int large_file_flag = O_LARGEFILE;

TRACELET_DETAIL_INLINE bool look_up(char const* path, file_info& info) noexcept {
  return ::stat64(path, &info) == 0;
}
TRACELET_DETAIL_INLINE bool look_up(int descriptor, file_info& info) noexcept {
  return ::fstat64(descriptor, &info) == 0;
}

#else

using file_info = struct stat;
using file_range = struct flock;
inline constexpr int large_file_flag = 0;

TRACELET_DETAIL_INLINE bool look_up(char const* path, file_info& info) noexcept {
  return ::stat(path, &info) == 0;
}
TRACELET_DETAIL_INLINE bool look_up(int descriptor, file_info& info) noexcept {
  return ::fstat(descriptor, &info) == 0;
}

#endif

static_assert(sizeof(file_info::st_size) == 8 && sizeof(file_info::st_ino) == 8 &&
              sizeof(file_range::l_start) == 8);

/// `command` is one of F_OFD_*. Android, and glibc before 2.28, pass the range on as it is.
TRACELET_DETAIL_INLINE bool control_lock(int descriptor, int command, file_range& range) noexcept {
#if defined(__GLIBC__) && !defined(__LP64__) && (__GLIBC__ > 2 || __GLIBC_MINOR__ >= 28)
  return ::fcntl64(descriptor, command, &range) == 0;
#else
  return ::fcntl(descriptor, command, &range) == 0;
#endif
}

}  // namespace detail::platform
}  // namespace TRACELET_ABI
}  // namespace tracelet
#endif
