#pragma once

#include <cerrno>
#include <cstddef>
#include <span>
#include <tracelet/platform/file.hpp>
#include <tracelet/platform/memory.hpp>

#if TRACELET_DETAIL_MAPS_FILES
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/vfs.h>

// What a journal needs of the system. Errors are errno values, 0 for none.

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail::platform {

/// Copies words of memory in which other threads may be changing parts that the caller will not
/// use. ThreadSanitizer would see a race in that, so it is not shown.
[[gnu::no_sanitize_thread, gnu::noinline]] inline void copy_unchecked(void* to, void const* from,
                                                                      std::size_t size) noexcept {
  // Volatile, or the compiler would make a call of memcpy of it, which the sanitizer intercepts.
  for (std::size_t at = 0; at * sizeof(long) < size; ++at) {
    static_cast<long*>(to)[at] = static_cast<long const volatile*>(from)[at];
  }
}

/// Puts the pages at `from` in the place of those at `to`, in one step. MAP_FIXED would do that for
/// a file, but ThreadSanitizer takes it for a write, and a thread may be reading its block.
inline bool move_pages(void* from, void* to, std::size_t size) noexcept {
  return ::mremap(from, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, to) != MAP_FAILED;
}

inline void give_back_pages(void* start, std::size_t size) noexcept { ::munmap(start, size); }

inline std::uint64_t size_of(char const* path) noexcept {
  file_info info;
  return look_up(path, info) ? static_cast<std::uint64_t>(info.st_size) : 0;
}

inline void limit_permissions(char const* path, unsigned most) noexcept {
  ::chmod(path, permissions_of(path) & most & 0777U);
}

inline int make_link(char const* target, char const* path) noexcept {
  return ::symlink(target, path) != 0 ? errno : 0;
}

/// A file that is read and written at offsets, and through mappings.
class mapped_file : public file {
 public:
  struct file_system {
    std::uint64_t size, free;
    bool is_memory;
    /// A store into a mapped page whose room was reserved can neither fail nor wait for a network.
    bool is_safe;
  };

  TRACELET_DETAIL_COLD file_system look_at_file_system() const noexcept {
    // By the kernel's <linux/magic.h>, and OpenZFS for its own.
    constexpr std::uint32_t tmpfs = 0x01021994, ramfs = 0x858458F6, ext = 0xEF53, xfs = 0x58465342,
                            btrfs = 0x9123683E, f2fs = 0xF2F52010, overlay = 0x794C7630,
                            zfs = 0x2FC12FC1;
    struct statfs info;
    if (::fstatfs(descriptor(), &info) != 0) return {};
    auto const type = static_cast<std::uint32_t>(info.f_type);
    auto const unit = static_cast<std::uint64_t>(info.f_bsize);
    file_system found{info.f_blocks * unit, info.f_bavail * unit, type == tmpfs || type == ramfs,
                      false};
    if (found.size == 0) found.free = UINT64_MAX;  // it has no limit
    for (std::uint32_t const safe : {tmpfs, ramfs, ext, xfs, btrfs, f2fs, overlay, zfs}) {
      found.is_safe = found.is_safe || type == safe;
    }
    return found;
  }

  /// For an empty file. Btrfs would otherwise need new room for each page that is stored into
  /// again, and raise SIGBUS when it has none. Others refuse this, and do not need it.
  void overwrite_in_place() const noexcept {
    constexpr unsigned long set_flags = 0x4008'6602;  // <linux/fs.h> clashes with <sys/mount.h>
    long no_copy_on_write = 0x0080'0000;
    ::syscall(SYS_ioctl, descriptor(), set_flags, &no_copy_on_write);
  }

  /// A store into a hole on a full disk would raise SIGBUS. And writes are faster for it.
  TRACELET_DETAIL_COLD int reserve(std::uint64_t offset, std::size_t size) const noexcept {
    quiet_signals const quiet;
    int error = EINTR;
    while (error == EINTR) {
      error = ::posix_fallocate(descriptor(), static_cast<off_t>(offset), static_cast<off_t>(size));
    }
    return error;
  }

  /// Gives the room back to the disk. It then reads as zeros.
  void make_hole(std::uint64_t offset, std::size_t size) const noexcept {
    constexpr int keep_size = 1, punch_hole = 2;
    ::fallocate(descriptor(), keep_size | punch_hole, static_cast<off_t>(offset),
                static_cast<off_t>(size));
  }

  /// Null on failure.
  std::byte* map(std::uint64_t offset, std::size_t size) const noexcept {
    void* const pages = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor(),
                               static_cast<off_t>(offset));
    return pages != MAP_FAILED ? static_cast<std::byte*>(pages) : nullptr;
  }

  /// In one call, since the system takes larger pages for larger writes.
  TRACELET_DETAIL_COLD int write_at(std::uint64_t offset, std::span<std::byte> first,
                                    std::span<std::byte> second = {}) const noexcept {
    quiet_signals const quiet;
    iovec const parts[] = {{first.data(), first.size()}, {second.data(), second.size()}};
    // Android's library has `pwritev` only from API 24 on.
    long const written = ::syscall(SYS_pwritev, descriptor(), parts, 2L, offset, 0L);
    if (written < 0) return errno;
    return static_cast<std::size_t>(written) == first.size() + second.size() ? 0 : ENOSPC;
  }

  static bool read_at(int descriptor, std::uint64_t offset, std::span<std::byte> to) noexcept {
    return ::pread(descriptor, to.data(), to.size(), static_cast<off_t>(offset)) ==
           static_cast<ssize_t>(to.size());
  }
};

}  // namespace detail::platform
}  // namespace TRACELET_ABI
}  // namespace tracelet
#endif
