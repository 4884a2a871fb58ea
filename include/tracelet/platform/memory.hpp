#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <tracelet/platform/system.hpp>

#if TRACELET_DETAIL_POSIX
#include <sys/mman.h>
#endif

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail::platform {

inline constexpr std::size_t small_page = 4096;
inline constexpr std::size_t huge_page = 2 * 1024 * 1024;

inline constexpr bool can_map_files = TRACELET_DETAIL_MAPS_FILES;

/// Page faults are most of a span's cost beyond the clock, and a huge page takes only one.
inline void prefer_huge_pages([[maybe_unused]] std::byte* start,
                              [[maybe_unused]] std::size_t size) noexcept {
#if TRACELET_DETAIL_LINUX
  if (size >= huge_page) ::madvise(start, size, MADV_HUGEPAGE);
#endif
}

/// Zeroed memory that is never given back, aligned to a page, or null. It does not come from
/// `malloc`, which the host may be tracing.
TRACELET_DETAIL_COLD inline std::byte* take_pages(std::size_t size, bool huge) noexcept {
  std::size_t const alignment = size >= huge_page ? huge_page : small_page;
#if TRACELET_DETAIL_POSIX
  void* const area = ::mmap(nullptr, size + alignment - small_page, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (area == MAP_FAILED) return nullptr;
#else
  void* const area = std::calloc(size + alignment, 1);
  if (area == nullptr) return nullptr;
#endif
  std::byte* const start =
      static_cast<std::byte*>(area) + (0 - reinterpret_cast<std::uintptr_t>(area)) % alignment;
  if (huge) prefer_huge_pages(start, size);
  return start;
}

/// Takes the page faults of unused memory now.
TRACELET_DETAIL_COLD inline void touch_pages(std::byte* start, std::size_t size) noexcept {
  for (std::size_t at = 0; at < size; at += small_page) {
    *static_cast<std::byte volatile*>(start + at) = std::byte{0};
  }
}

}  // namespace detail::platform
}  // namespace TRACELET_ABI
}  // namespace tracelet
