#pragma once

#include <cstddef>
#include <cstdint>
#include <tracelet/record/layout.hpp>

// In a pool, each thread has a stack of the spans that have room set aside for their ends. It lies
// in that room, and grows down from the end of the chunk.

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// The begin that `entry` notes, which lies less than 64 KiB before the thread's position.
inline std::byte* begin_of(open_entry entry, thread_block const& block) noexcept {
  auto const position = reinterpret_cast<std::uintptr_t>(block.position);
  return block.position - static_cast<std::uint16_t>(position - entry.address);
}

constexpr bool is_bottom(open_entry entry) noexcept { return entry.marked_epoch == no_epoch; }

inline void remove_open(thread_block& block, open_entry* entry) noexcept {
  for (; entry != block.open; --entry) entry[0] = entry[-1];
  ++block.open;
}

/// Takes the span that began with `begin` off the stack. False if it is not there.
TRACELET_DETAIL_NOINLINE inline bool forget_open(thread_block& block, record begin) noexcept {
  open_entry* entry = block.open;
  while (!is_bottom(*entry) && get_raw<record>(begin_of(*entry, block)) != begin) ++entry;
  if (is_bottom(*entry)) return false;
  remove_open(block, entry);
  return true;
}

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
