#pragma once

#include <tracelet/chunks/catalog.hpp>
#include <tracelet/platform/atomic.hpp>
#include <tracelet/record/layout.hpp>

// Each thread has a circle of slots for the async spans that it begins. Whichever thread ends one
// frees its slot with a single store, so neither needs a lock.

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// Null if the circle needs to grow: a lap that found few free slots would make the next one slow.
TRACELET_DETAIL_NOINLINE inline async_slot* find_free_slot(thread_block& block) noexcept {
  while (block.slot_cursor != nullptr) {
    async_slot* const slot = block.slot_cursor->next;
    if (slot == block.first_slot) {
      bool const crowded = block.slots_found <= block.slot_count / 4;
      block.slots_found = crowded ? block.slot_count : 0;  // the next try goes on in any case
      if (crowded) return nullptr;
    }
    block.slot_cursor = slot;
    // Acquire, because the thread that freed the slot has read it.
    if (platform::load_acquire(slot->id) == 0) {
      ++block.slots_found;
      return slot;
    }
  }
  return nullptr;
}

/// Notes in a free slot the span that `start` begins.
inline void fill_slot(async_slot& slot, thread_block& block, record start) noexcept {
  // Release, all of them: a reader that sees a new value then also sees that the id has changed.
  platform::store_release(slot.site, std::uint64_t{block.tid} << 32U | (start.head & site_id_mask));
  platform::store_release(slot.begin_ticks, std::uint64_t{block.epoch} << 32U | start.low);
  platform::store_release(slot.stranded_end, 0);
  platform::store_release(slot.id, block.serial << 36U | ++block.async_count % (1ULL << 36U));
}

/// Records the whole span in a chunk that has room for it, and frees its slot.
inline void append_async_end(thread_block& block, async_slot& slot, std::uint64_t ticks) noexcept {
  auto const site = static_cast<std::uint32_t>(slot.site);
  async_end const span{{site, async_end_head},
                       platform::load_relaxed(slot.id) & ~ending_flag,
                       slot.begin_ticks,
                       ticks};
  block.budget -= static_cast<std::ptrdiff_t>(sizeof span);
  platform::store_release(block.position, put_raw(block.position, span));
  platform::store_release(slot.id, 0);
}

/// Doubles the circle, as far as there is memory. The caller holds the trace buffer's lock.
TRACELET_DETAIL_COLD inline void add_slots(thread_block& block, catalog& memory) noexcept {
  for (std::uint32_t more = block.slot_count + 1; more != 0; --more) {
    // Slots are never given back, so a burst must leave room for later sites and threads.
    if (block.slot_count >= 16 && memory.has_less_than_one_in(4)) return;
    auto* const slot = memory.make<async_slot>();
    if (slot == nullptr) return;
    if (block.first_slot == nullptr) {
      slot->next = block.slot_cursor = slot;
      platform::store_release(block.first_slot, slot);
    } else {
      slot->next = block.slot_cursor->next;
      platform::store_release(block.slot_cursor->next, slot);
    }
    block.slots_found = ++block.slot_count;
  }
}

/// A copy of a slot that its threads may be changing. Its id is 0 if it is free.
inline async_slot read_slot(async_slot const& slot) noexcept {
  async_slot copy{};
  copy.id = platform::load_acquire(slot.id) & ~ending_flag;
  copy.site = platform::load_acquire(slot.site);
  copy.begin_ticks = platform::load_acquire(slot.begin_ticks);
  copy.stranded_end = platform::load_acquire(slot.stranded_end);
  if ((platform::load_relaxed(slot.id) & ~ending_flag) != copy.id) copy.id = 0;
  return copy;
}

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
