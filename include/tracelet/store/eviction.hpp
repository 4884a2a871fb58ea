#pragma once

#include <cstddef>
#include <tracelet/record/layout.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

inline std::size_t chunks_held(thread_block const& block) noexcept {
  return block.first != nullptr ? block.last->index - block.first->index + 1 : 0;
}

/// The thread whose first chunk a full ring reuses, or null.
///
/// That is the oldest chunk, except that a busy thread cannot push out the quiet ones: each keeps a
/// share of the ring, and so do all dead threads together, while any other holds more than its own.
inline thread_block* choose_victim(thread_block* threads, std::size_t chunk_count) noexcept {
  std::size_t alive = 0;
  std::size_t held_by_dead = 0;
  for (thread_block const* block = threads; block != nullptr; block = block->next) {
    if (block->state == thread_state::dead) {
      held_by_dead += chunks_held(*block);
    } else {
      ++alive;
    }
  }
  // At least two, since a thread's current chunk may still be empty.
  std::size_t const fair = chunk_count / (4 * (alive + 1));
  std::size_t const share = fair > 2 ? fair : 2;

  thread_block* victim = nullptr;
  bool victim_is_over = false;
  for (thread_block* block = threads; block != nullptr; block = block->next) {
    if (block->first == nullptr || block->first->sealed == 0) continue;
    bool const is_dead = block->state == thread_state::dead;
    bool const is_over = (is_dead ? held_by_dead : chunks_held(*block)) > share;
    if (victim == nullptr || (is_over && !victim_is_over) ||
        (is_over == victim_is_over && block->first->sequence < victim->first->sequence)) {
      victim = block;
      victim_is_over = is_over;
    }
  }
  return victim;
}

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
