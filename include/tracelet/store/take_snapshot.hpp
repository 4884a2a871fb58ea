#pragma once

#include <cstring>
#include <tracelet/store/async_slots.hpp>
#include <tracelet/store/chunk_store.hpp>
#include <tracelet/store/snapshot.hpp>
#include <utility>

// From a store into a snapshot, and back. The caller holds the store's lock.

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// Sites are never removed, so a snapshot that is used again gets only the new ones.
TRACELET_DETAIL_COLD inline void note_catalog(catalog const& entries, snapshot& into) noexcept {
  trace_root const& root = entries.root();
  std::size_t const known = into.sites.size();
  if (root.newest_site != nullptr && into.sites.cover(root.newest_site->id)) {
    for (site_entry* site = root.newest_site; site != nullptr && site->id > known;
         site = site->older) {
      into.sites[site->id - 1] = view_entry(*site);
    }
  }
  if (std::exchange(into.fact_changes, entries.fact_changes()) == entries.fact_changes()) return;
  into.facts.clear();
  into.text.clear();
  for (fact_entry* fact = root.facts; fact != nullptr; fact = fact->next) {
    into.add_fact(*fact, text_after(fact));
  }
  into.facts_size = into.text.size();
}

TRACELET_DETAIL_INLINE void note_slots(trace_root const& root, snapshot& into) noexcept {
  for (thread_block* block = root.newest_thread; block != nullptr; block = block->older) {
    async_slot* slot = block->first_slot;
    for (std::uint32_t left = block->slot_count; left != 0; --left, slot = slot->next) {
      async_slot copy = read_slot(*slot);
      copy.next = slot;
      if (copy.id != 0) into.async_slots.push(copy);
    }
  }
}

TRACELET_DETAIL_COLD inline void note_thread(thread_block& block, snapshot& into) noexcept {
  thread_view thread{.block = &block,
                     .serial = block.serial,
                     // Before the position, so that no event is counted as written that is not.
                     .events = platform::load_relaxed(block.events),
                     .mark = block.mark,
                     .tid = block.tid,
                     .dead = block.state == thread_state::dead};
  std::size_t const first = into.segments.size();
  for (chunk* c = block.first; c != nullptr; c = c->next) {
    into.segments.push(
        {c->bytes(), c->index, c->carried, c->sealed != 0 ? c->sealed : published_size(block)});
  }
  into.add_thread(thread, first, {block.name, block.name_size},
                  platform::load_relaxed(block.dropped),
                  block.first != nullptr ? block.first->events_before : 0);
}

inline chunk& chunk_of(segment const& s) noexcept {
  return *reinterpret_cast<chunk*>(const_cast<std::byte*>(s.data));
}

/// A ring's chunks are copied afterwards, each by whoever needs it first: `copy_segment`, or a
/// thread that is about to reuse it. So the snapshot is of one moment, and no thread waits for more
/// than one chunk.
TRACELET_DETAIL_COLD inline void note_store(chunk_store& store, bool with_slots,
                                            snapshot& into) noexcept {
  store.calibrate();
  trace_root& root = store.entries.root();
  // Member by member, because threads count their drops without the lock.
  into.totals = {root.origin_ticks,
                 root.ns_per_tick,
                 root.base_time_ns,
                 root.rank,
                 root.clock_cost_ns,
                 root.clock_resolution_ns,
                 root.pid,
                 platform::load_relaxed(root.dropped),
                 root.overwritten,
                 root.cut_ticks,
                 nullptr,
                 nullptr,
                 nullptr,
                 root.overwritten_until};
  note_catalog(store.entries, into);
  into.first_ticks = store.clock.now();
  if (with_slots) note_slots(root, into);
  for (thread_block* block = store.threads(); block != nullptr; block = block->next) {
    note_thread(*block, into);
  }
  into.last_ticks = store.clock.now();
  if (!store.plan().is_ring()) into.totals.overwritten = 0;
  for (std::size_t i = 0; store.plan().is_ring() && i < into.segments.size(); ++i) {
    TRACELET_DETAIL_ASSERT(i < store.plan().chunk_count);
    chunk_of(into.segments[i]).copy_to = into.copies.data() + i * store.plan().largest_chunk;
  }
}

TRACELET_DETAIL_INLINE void copy_segment(segment& s, std::byte* place) noexcept {
  chunk& source = chunk_of(s);
  if (source.copy_to == place) std::memcpy(place, &source, s.size);
  source.copy_to = nullptr;
  s.data = place;
}

/// Spans that were open in `taken` stay in the trace only for a decoder that has seen their begins.
TRACELET_DETAIL_COLD inline void consume_snapshot(chunk_store& store,
                                                  snapshot const& taken) noexcept {
  for (thread_view const& thread : taken.threads) {
    thread_block& block = *thread.block;
    if (block.serial != thread.serial || block.state == thread_state::free) continue;
    if (thread.segment_count != 0) {
      segment const& last = taken.segments[thread.first_segment + thread.segment_count - 1];
      block.mark = {last.index, thread.events, last.size, 0};
    }
    while (block.first != nullptr && (thread.dead || block.first->index < block.mark.index)) {
      store.release_first(block);
    }
    if (thread.dead) store.remove(block);
  }
  for (async_slot const& copy : taken.async_slots) {
    if (copy.stranded_end != 0) platform::store_release(copy.next->id, 0);
  }
  store.entries.root().overwritten = 0;
}

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
