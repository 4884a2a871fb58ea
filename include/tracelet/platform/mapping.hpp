#pragma once

#include <cerrno>
#include <cstddef>
#include <span>
#include <tracelet/platform/file.hpp>

#if TRACELET_DETAIL_LINUX
#include <sys/mman.h>
#endif

// Puts a file behind memory from `take_pages`, and takes it away again, without moving that memory:
// threads hold pointers into it.

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail::platform {

/// Copies whole words of memory in which other threads may be changing parts that the caller will
/// not use. ThreadSanitizer would see a race in that, so it is not shown.
#if defined(__GNUC__)
[[gnu::no_sanitize_thread, gnu::noinline]]
#endif
inline void
copy_unchecked(std::byte* to, std::byte const* from, std::size_t size) noexcept {
  // Volatile, or the compiler would make a call of memcpy of it, which the sanitizer intercepts.
  for (std::size_t at = 0; at < size; ++at) {
    to[at] = static_cast<std::byte const volatile*>(from)[at];
  }
}

#if TRACELET_DETAIL_LINUX

/// Puts the pages that are mapped at `copy` in the place of `area` in one step.
inline bool replace_pages(std::span<std::byte> area, void* copy) noexcept {
  return ::mremap(copy, area.size(), area.size(), MREMAP_MAYMOVE | MREMAP_FIXED, area.data()) !=
         MAP_FAILED;
}

/// Not with MAP_FIXED, which ThreadSanitizer takes for a write: a thread that has only given its
/// name may be reading its block, which has the same bytes before and after.
inline int map_over(std::span<std::byte> area, file const& backing) noexcept {
  void* const pages =
      ::mmap(nullptr, area.size(), PROT_READ | PROT_WRITE, MAP_SHARED, backing.descriptor(), 0);
  if (pages == MAP_FAILED) return errno;
  if (replace_pages(area, pages)) return 0;
  int const error = errno;
  ::munmap(pages, area.size());
  return error;
}

/// Creates `path` and maps it over `area`. Of what `area` held, only the parts `kept` remain.
/// Returns an errno value, and then has changed nothing. EEXIST means that the name is taken.
inline int map_new_file(char const* path, std::span<std::byte> area,
                        std::span<std::span<std::byte> const> kept) noexcept {
  file backing;
  if (int const error = backing.create(path)) return error;
  quiet_signals const quiet;
  // The space is reserved now, since a store into a hole on a full disk would raise SIGBUS.
  int error = 0;
  do {
    error = ::posix_fallocate(backing.descriptor(), 0, static_cast<off_t>(area.size()));
  } while (error == EINTR);
  for (std::span<std::byte> const part : kept) {
    if (error != 0 || part.empty()) continue;
    ::lseek(backing.descriptor(), part.data() - area.data(), SEEK_SET);
    std::string_view rest(reinterpret_cast<char const*>(part.data()), part.size());
    error = backing.write(rest, -1);
  }
  if (error == 0) error = map_over(area, backing);
  if (error != 0) remove_file(path);
  return error;
}

/// Makes `area` private zeroed memory again.
inline bool unmap_file(std::span<std::byte> area) noexcept {
  return ::mmap(area.data(), area.size(), PROT_READ | PROT_WRITE,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED;
}

#else

inline int map_new_file(char const* /*path*/, std::span<std::byte> /*area*/,
                        std::span<std::span<std::byte> const> /*kept*/) noexcept {
  return ENOSYS;
}
inline bool replace_pages(std::span<std::byte> /*area*/, void* /*copy*/) noexcept { return false; }
inline bool unmap_file(std::span<std::byte> /*area*/) noexcept { return false; }

#endif

}  // namespace detail::platform
}  // namespace TRACELET_ABI
}  // namespace tracelet
