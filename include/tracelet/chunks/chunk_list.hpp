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

/// Records a scope that began after the thread's last event, in the room of three records.
TRACELET_DETAIL_INLINE void append_finished(thread_block& block, std::uint32_t head,
                                            std::uint64_t began, std::uint64_t ended) noexcept {
  record const begin{platform::split(began).low, head};
  enter_epoch(block, platform::split(began).high);
  block.budget -= static_cast<std::ptrdiff_t>(2 * sizeof(record));
  platform::count_one(block.events);
  platform::store_release(block.position, put_record(block.position, begin));
  append_end(block,
             {platform::split(ended).low, platform::split(ended).high ^ scope_hash_in(begin)},
             nullptr);
}

/// What a chunk keeps at its end: see `chunk`.
inline constexpr std::size_t tail_size = sizeof(std::uint64_t);

inline std::byte* tail_of(chunk& c) noexcept { return c.bytes() + c.size - tail_size; }

/// The bytes set aside for the ends of the thread's open spans.
TRACELET_DETAIL_COLD inline std::size_t kept_for_ends(thread_block const& block) noexcept {
  if (block.last == nullptr) return 0;
  return block.last->size - tail_size - published_size(block) -
         static_cast<std::size_t>(block.budget);
}

/// The number of the thread's open spans, which start at `block.open` with the innermost.
TRACELET_DETAIL_COLD inline std::size_t open_count(thread_block const& block) noexcept {
  if (block.last == nullptr) return 0;
  return static_cast<std::size_t>(reinterpret_cast<open_entry*>(tail_of(*block.last)) - block.open);
}

/// The least size of a next chunk that has `needed` bytes free.
TRACELET_DETAIL_COLD inline std::size_t next_chunk_size(thread_block const& block,
                                                        std::size_t needed) noexcept {
  std::size_t size = sizeof(chunk) + tail_size + kept_for_ends(block) + needed;
  std::uint32_t epoch = no_epoch;
  for (std::size_t i = open_count(block); i-- > 0;) {
    open_entry const entry = block.open[i];
    size += (entry.size + (epoch != entry.epoch ? 1U : 0U)) * sizeof(record);
    epoch = entry.epoch;
  }
  return size;
}

/// Seals the thread's chunk, and goes on in `memory`.
///
/// The begins of open spans are carried along, so each chunk can be read without those before it.
/// Scanning a chunk for them when it is reused would cost a fifth of the clock's time for each
/// span; the stack costs a fiftieth.
TRACELET_DETAIL_COLD inline void move_on(thread_block& block, std::span<std::byte> memory,
                                         std::uint64_t sequence) noexcept {
  std::size_t const kept = kept_for_ends(block);
  std::size_t const open = open_count(block);
  TRACELET_DETAIL_ASSERT(reinterpret_cast<std::uintptr_t>(memory.data()) % alignof(chunk) == 0);
  TRACELET_DETAIL_ASSERT(memory.size() >= next_chunk_size(block, 0));
  TRACELET_DETAIL_ASSERT(memory.size() <= chunk_size_limit);
  chunk* const old = block.last;
  // Not zeroed first: a journal's reader goes from one chunk to the next by their sizes.
  auto* const fresh = new (memory.data()) chunk;
  platform::store_relaxed(fresh->sequence, 0);
  fresh->size = static_cast<std::uint32_t>(memory.size());

  std::byte* at = memory.data() + sizeof(chunk);
  open_entry* const top = reinterpret_cast<open_entry*>(tail_of(*fresh)) - open;
  std::uint32_t epoch = no_epoch;
  for (std::size_t i = open; i-- > 0;) {
    open_entry const entry = block.open[i];
    if (std::exchange(epoch, entry.epoch) != entry.epoch) at = put_record(at, {epoch, epoch_head});
    auto const offset = static_cast<std::size_t>(at - memory.data()) / sizeof(record);
    top[i] = {static_cast<std::uint16_t>(offset), entry.size, epoch};
    std::memcpy(at, begin_of(entry, block), entry.size * sizeof(record));
    at += entry.size * sizeof(record);
  }

  fresh->thread = block.serial;
  fresh->index = old != nullptr ? old->index + 1 : block.consumed.index;
  fresh->events_before = block.events - open;
  fresh->sealed = 0;
  fresh->carried = static_cast<std::uint32_t>(at - memory.data());
  fresh->address = static_cast<std::uint32_t>(reinterpret_cast<std::uintptr_t>(fresh));
  fresh->next = nullptr;
  fresh->copy_to = nullptr;
  // In this order a journal can be read after a kill between any two of the stores.
  if (old != nullptr) platform::store_release(old->sealed, published_size(block));
  platform::store_release(block.position, at);
  platform::store_release(fresh->sequence, sequence);

  (old != nullptr ? old->next : block.first) = fresh;
  block.last = fresh;
  block.budget = static_cast<std::ptrdiff_t>(fresh->size - tail_size - fresh->carried - kept);
  TRACELET_DETAIL_ASSERT(block.budget >= 0 && open * sizeof(open_entry) <= kept);
  block.fence = top + (block.fence - block.open);
  block.open = top;
  block.epoch = no_epoch;
}

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
