#pragma once

#include <cstring>
#include <new>
#include <span>
#include <tracelet/base/assert.hpp>
#include <tracelet/platform/atomic.hpp>
#include <tracelet/record/layout.hpp>
#include <tracelet/record/recorder.hpp>
#include <utility>

// How a thread moves on from one chunk to the next.

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// How far the thread's current chunk is filled.
inline std::uint32_t published_size(thread_block const& block) noexcept {
  return static_cast<std::uint32_t>(platform::load_acquire(block.position) - block.last->bytes());
}

inline bool has_room(thread_block const& block, std::size_t size) noexcept {
  return block.starved_at == 0 && block.budget >= static_cast<std::ptrdiff_t>(size);
}

/// Notes the clock's high half if it has changed. The chunk has room for that.
inline void enter_epoch(thread_block& block, std::uint32_t epoch) noexcept {
  if (epoch == block.epoch) return;
  block.epoch = epoch;
  block.budget -= static_cast<std::ptrdiff_t>(sizeof(record));
  platform::store_release(block.position, put_record(block.position, {epoch, epoch_head}));
}

/// What a pool's chunk keeps at its end: see `chunk`.
constexpr std::size_t tail_size(bool in_pool) noexcept { return in_pool ? sizeof(open_entry) : 0; }

inline std::byte* tail_of(chunk& in_pool) noexcept {
  return in_pool.bytes() + in_pool.size - tail_size(true);
}

/// The bytes set aside for the ends of the thread's open spans.
TRACELET_DETAIL_COLD inline std::size_t kept_for_ends(thread_block const& block) noexcept {
  if (block.last == nullptr) return 0;
  return block.last->size - tail_size(block.open != nullptr) - published_size(block) -
         static_cast<std::size_t>(block.budget);
}

/// The number of the thread's open spans, which start at `block.open` with the innermost. Only
/// pools keep them.
TRACELET_DETAIL_COLD inline std::size_t open_count(thread_block const& block) noexcept {
  if (block.open == nullptr) return 0;
  return static_cast<std::size_t>(reinterpret_cast<open_entry*>(tail_of(*block.last)) - block.open);
}

/// The mark of the open span at `depth`, where 0 is the innermost.
TRACELET_DETAIL_COLD inline std::uint32_t open_mark(thread_block const& block,
                                                    std::size_t depth) noexcept {
  return mark_in(get_raw<record>(begin_of(block.open[depth], block)));
}

/// The least size of a next chunk that has `needed` bytes free.
TRACELET_DETAIL_COLD inline std::size_t next_chunk_size(thread_block const& block,
                                                        std::size_t needed, bool in_pool) noexcept {
  std::size_t size = sizeof(chunk) + tail_size(in_pool) + kept_for_ends(block) + needed;
  std::uint32_t epoch = no_epoch;
  for (std::size_t i = open_count(block); i-- > 0;) {
    std::uint32_t const began = block.open[i].marked_epoch ^ open_mark(block, i);
    size += block.open[i].size + (std::exchange(epoch, began) != began ? sizeof(record) : 0);
  }
  return size;
}

/// Seals the thread's chunk, and goes on in `memory`.
///
/// In a pool the begins of open spans are carried along, so each chunk can be read without those
/// before it. Scanning a chunk for them when it is reused would cost a fifth of the clock's time
/// for each span; the stack costs a fiftieth.
TRACELET_DETAIL_COLD inline void move_on(thread_block& block, std::span<std::byte> memory,
                                         std::uint64_t sequence, bool in_pool) noexcept {
  std::size_t const kept = kept_for_ends(block);
  std::size_t const open = open_count(block);
  TRACELET_DETAIL_ASSERT(reinterpret_cast<std::uintptr_t>(memory.data()) % alignof(chunk) == 0);
  TRACELET_DETAIL_ASSERT(memory.size() >= next_chunk_size(block, 0, in_pool));
  TRACELET_DETAIL_ASSERT(!in_pool ||
                         memory.size() <= 0x10000);  // `open_entry` has 16 bits for an address
  chunk* const old = block.last;
  auto* const fresh = new (memory.data()) chunk{};

  std::byte* at = memory.data() + sizeof(chunk);
  auto* top = reinterpret_cast<open_entry*>(memory.data() + memory.size());
  if (in_pool) *--top = {0, 0, no_epoch};
  std::uint32_t epoch = no_epoch;
  for (std::size_t i = open; i-- > 0;) {
    open_entry entry = block.open[i];
    std::uint32_t const began = entry.marked_epoch ^ open_mark(block, i);
    if (std::exchange(epoch, began) != began) at = put_record(at, {epoch, epoch_head});
    std::memcpy(at, begin_of(entry, block), entry.size);
    entry.address = static_cast<std::uint16_t>(reinterpret_cast<std::uintptr_t>(at));
    *--top = entry;
    at += entry.size;
  }

  fresh->thread = block.serial;
  fresh->index = old != nullptr ? old->index + 1 : block.mark.index;
  fresh->events_before = block.events - open;
  fresh->size = static_cast<std::uint32_t>(memory.size());
  fresh->carried = static_cast<std::uint32_t>(at - memory.data());
  // In this order a mapped file can be read after a kill between any two of the stores.
  if (old != nullptr) platform::store_release(old->sealed, published_size(block));
  platform::store_release(block.position, at);
  platform::store_release(fresh->sequence, sequence);

  (old != nullptr ? old->next : block.first) = fresh;
  block.last = fresh;
  block.budget =
      static_cast<std::ptrdiff_t>(fresh->size - tail_size(in_pool) - fresh->carried - kept);
  TRACELET_DETAIL_ASSERT(block.budget >= 0 && open * sizeof(open_entry) <= kept);
  block.open = in_pool ? top : nullptr;
  block.epoch = no_epoch;
}

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
