#pragma once

#include <cstddef>
#include <cstdint>
#include <tracelet/record/layout.hpp>

// Each thread has a stack of the spans that have room set aside for their ends. It lies in that
// room, and grows down from the end of the chunk.
//
// A span that is not the innermost when it ends is a stray: a coroutine's, one that another thread
// ends, or one around a `longjmp`. Its end is left to the engine. So are those of all spans behind
// the stack's fence, since something that began after them may still be open.

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// What a begin sets aside, so that its end cannot fail. The end of a span with a name always says
/// which span it means.
inline constexpr std::size_t scope_end_size = sizeof(record);
inline constexpr std::size_t span_end_size = 2 * sizeof(record);

TRACELET_DETAIL_INLINE std::byte* begin_of(open_entry entry, thread_block const& block) noexcept {
  return block.last->bytes() + entry.offset * sizeof(record);
}

TRACELET_DETAIL_INLINE bool is_innermost(thread_block const& block, record begin) noexcept {
  return block.open < block.fence &&
         get_raw<std::uint64_t>(begin_of(*block.open, block)) == get_raw<std::uint64_t>(&begin);
}

TRACELET_DETAIL_INLINE void push_open(thread_block& block, std::byte const* begin,
                                      std::size_t size) noexcept {
  auto const offset = static_cast<std::size_t>(begin - block.last->bytes());
  *--block.open = {static_cast<std::uint16_t>(offset / sizeof(record)),
                   static_cast<std::uint16_t>(size / sizeof(record)), block.epoch};
}

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
