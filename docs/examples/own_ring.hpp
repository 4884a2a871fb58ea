// A ring of your own: a memory and a keep.

#pragma once

#include <array>
#include <tracelet/tracelet.hpp>

/// One array, which could as well be a region that a debugger or another core reads.
template <std::size_t Bytes>
struct array_memory {
  static constexpr std::size_t capacity = Bytes;

  std::span<std::byte> acquire(std::size_t size) noexcept {
    if (size > Bytes - used) return {};
    used += size;
    return {bytes.data() + used - size, size};
  }
  // A ring never gives its memory back.
  static void release(std::span<std::byte> /*chunk*/) noexcept {}

  alignas(std::max_align_t) std::array<std::byte, Bytes> bytes;
  std::size_t used = 0;
};

namespace keep = tracelet::storage::keep;

/// Overwrites what ended threads have left before any other, and otherwise the oldest chunk.
struct live_threads_first {
  static constexpr keep::fate full_chunks = keep::fate::overwritten;

  static std::uint64_t overwrite_order(keep::full_chunk const& chunk,
                                       keep::pool_state const& /*pool*/) noexcept {
    return chunk.sequence + (chunk.thread_has_ended ? 0 : UINT64_MAX / 2);
  }
};

template <std::size_t Bytes>
using own_ring = tracelet::storage::basic<array_memory<Bytes>, live_threads_first>;
