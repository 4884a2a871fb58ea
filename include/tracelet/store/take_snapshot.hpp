#pragma once

#include <cstring>
#include <tracelet/store/async_slots.hpp>
#include <tracelet/store/chunk_store.hpp>
#include <tracelet/store/snapshot.hpp>

// One snapshot at a time may be taken of a store, and used.

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// Sites are never removed, so a snapshot that is used again gets only the new ones.
TRACELET_DETAIL_COLD inline void note_catalog(trace_root const& root, snapshot& into) noexcept {
  std::size_t const known = into.sites.size();
  if (root.newest_site != nullptr && into.sites.cover(root.newest_site->id)) {
    for (site_entry* site = root.newest_site; site != nullptr && site->id > known;
         site = site->older) {
      char const* const text = text_after(site);
      into.sites[site->id - 1] = view_site({text, site->description_size},
                                           {text + site->description_size, site->file_size});
    }
  }
  for (fact_entry* fact = root.facts; fact != nullptr; fact = fact->next) {
    into.add_fact(*fact, text_after(fact));
  }
}

TRACELET_DETAIL_COLD inline void note_slots(trace_root const& root, snapshot& into) noexcept {
  for (thread_block* block = root.newest_thread; block != nullptr; block = block->older) {
    async_slot* slot = block->slots;
    for (std::uint32_t left = block->slot_count; left != 0; --left, slot = slot->next) {
      async_slot copy = read_slot(*slot);
      copy.next = slot;
      if (copy.id != 0) into.slots.push(copy);
    }
  }
}

TRACELET_DETAIL_NOINLINE inline void note_thread(thread_block& block, snapshot& into) noexcept {
  std::size_t const first = into.segments.size();
  // Before the position, so that no event is counted as written that is not.
  std::uint64_t const events = platform::load_relaxed(block.events);
  for (chunk* c = block.first; c != nullptr; c = c->next) {
    into.segments.push(
        {c->bytes(), c->index, c->carried, c->sealed != 0 ? c->sealed : published_size(block)});
  }
  into.add_thread({&block,
                   block.serial,
                   events,
                   block.mark,
                   block.tid,
                   0,
                   0,
                   {},
                   block.state == thread_state::dead},
                  first, {block.name, block.name_size}, platform::load_relaxed(block.dropped),
                  block.first != nullptr ? block.first->events_before : 0);
}

/// A ring's chunks are copied, each by whoever needs it first: this thread, or one that is about to
/// reuse it. So the snapshot is of one moment, and no thread waits for more than one chunk.
TRACELET_DETAIL_COLD inline void copy_ring(chunk_store& store, snapshot& into) noexcept {
  std::byte* place = into.copies.data();
  for (segment& s : into.segments) {
    auto* const source = reinterpret_cast<chunk*>(const_cast<std::byte*>(s.data));
    {
      platform::lock const held(store.mutex);
      if (source->copy_to == place) std::memcpy(place, source, s.size);
      source->copy_to = nullptr;
    }
    s.data = place;
    place += store.plan.largest_chunk;
  }
}

/// `now` reads the tracer's clock. `with_slots` may be false if open async spans do not matter yet.
TRACELET_DETAIL_COLD inline void take_snapshot(chunk_store& store, std::uint64_t (*now)() noexcept,
                                               bool with_slots, snapshot& into) noexcept {
  into.facts.clear();
  into.threads.clear();
  into.segments.clear();
  into.slots.clear();
  into.text.clear();
  bool const copies = store.plan.reused == reuse::when_oldest;
  if (copies) {
    std::size_t const size = store.plan.chunk_count * store.plan.largest_chunk;
    std::byte* const place = into.copies.extend(size);
    if (place == nullptr) return;
    // Page faults take longer than the copies, so they are taken before any lock is held.
    std::size_t used = 0;
    {
      platform::lock const held(store.mutex);
      used = store.chunks_in_use() * store.plan.largest_chunk;
    }
    platform::touch_pages(place, used);
  }
  {
    platform::lock const held(store.mutex);
    trace_root& root = store.entries.root();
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
                   nullptr};
    into.first_ticks = now();
    if (with_slots) note_slots(root, into);
    for (thread_block* block = store.threads(); block != nullptr; block = block->next) {
      note_thread(*block, into);
    }
    into.last_ticks = now();
    note_catalog(root, into);
    for (std::size_t i = 0; copies && i < into.segments.size(); ++i) {
      reinterpret_cast<chunk*>(const_cast<std::byte*>(into.segments[i].data))->copy_to =
          into.copies.data() + i * store.plan.largest_chunk;
    }
  }
  if (!copies) into.totals.overwritten = 0;
  if (copies) copy_ring(store, into);
}

/// Takes what `taken` holds out of the store. Spans that were open in it stay in the trace only for
/// a decoder that has seen their begins.
TRACELET_DETAIL_COLD inline void consume(chunk_store& store, snapshot const& taken) noexcept {
  platform::lock const held(store.mutex);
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
  for (async_slot const& copy : taken.slots) {
    if (copy.stranded_end != 0) platform::store_release(copy.next->id, 0);
  }
  store.entries.root().overwritten = 0;
}

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
