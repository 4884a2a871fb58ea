#pragma once

#include <bit>
#include <tracelet/storage/concept.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// A chunk size that leaves room for `parts` of them in `bytes`, within bounds.
constexpr std::size_t chunk_size_for(std::size_t bytes, std::size_t parts, std::size_t largest) {
  std::size_t const smallest = bytes < 4 * kibibyte ? 256 : kibibyte;
  std::size_t const size = std::bit_floor(bytes / parts);
  return size < smallest ? smallest : size > largest ? largest : size;
}

template <memory_policy Memory, keep_policy Keep>
constexpr storage_plan plan_for() noexcept {
  storage_plan plan{Keep::full_chunks};
  if constexpr (requires { Memory::largest_chunk; }) plan.largest_chunk = Memory::largest_chunk;
  if constexpr (requires { Memory::in_file; }) plan.in_file = Memory::in_file;
  if constexpr (drains<Keep>) plan.waits = Keep::no_room == when_full::wait;
  if (plan.is_pool()) {
    // Every thread holds a chunk, so there must be many; each refill takes a lock, so not too many.
    plan.largest_chunk = chunk_size_for(Memory::capacity, 256, 16 * kibibyte);
    plan.chunk_count = Memory::capacity / plan.largest_chunk;
  } else {
    std::size_t const wanted = std::bit_floor(plan.largest_chunk);
    plan.largest_chunk =
        chunk_size_for(Memory::capacity, 64, wanted < full_chunk_size ? wanted : full_chunk_size);
  }
  return plan;
}

}  // namespace detail

namespace storage {

/// A storage of two choices: where its bytes come from, and what becomes of full chunks.
template <class Memory, class Keep>
struct basic : Memory {
  static_assert(memory_policy<Memory>,
                "tracelet: a memory needs 'static constexpr std::size_t capacity', "
                "'std::span<std::byte> acquire(std::size_t) noexcept' and "
                "'void release(std::span<std::byte>) noexcept'.");
  static_assert(keep_policy<Keep>,
                "tracelet: a keep needs 'static constexpr keep::fate full_chunks', and the members "
                "that keep_policy lists for that fate. See storage/keep.hpp for small models.");

  using keep_type = Keep;
  static constexpr detail::storage_plan plan = detail::plan_for<Memory, Keep>();

  static_assert(Memory::capacity >= 256, "tracelet: a storage needs at least 256 bytes");
  static_assert(!plan.is_pool() || Memory::capacity >= detail::kibibyte,
                "tracelet: a storage that reuses its chunks needs at least 1024 bytes");
  static_assert(!plan.in_file || plan.is_ring(),
                "tracelet: a mapped file is a ring. Use memory::file with keep::newest.");

  // Not `= default`, which would zero a large memory and so touch all its pages.
  basic() noexcept : Memory() {}  // NOLINT(modernize-use-equals-default)
};

}  // namespace storage
}  // namespace TRACELET_ABI
}  // namespace tracelet
