#pragma once

#include <cstring>
#include <tracelet/chunks/async_slots.hpp>
#include <tracelet/chunks/chunk_manager.hpp>
#include <tracelet/chunks/snapshot.hpp>
#include <utility>

// From the chunks into a snapshot, and back. The caller holds the trace buffer's lock.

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
    into.names.update(into.sites);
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
      if (copy.id != 0) into.async_slots.add(copy);
    }
  }
}

TRACELET_DETAIL_COLD inline void note_thread(thread_block& block, snapshot& into) noexcept {
  thread_view thread{.block = &block,
                     .serial = block.serial,
                     // Before the position, so that no event is counted as written that is not.
                     .events = platform::load_relaxed(block.events),
                     .consumed = block.consumed,
                     .tid = block.tid,
                     .tag = block.tag,
                     .dead = block.state == thread_state::dead};
  std::size_t const first = into.segments.size();
  std::uint64_t events_before = thread.events;
  auto const add = [&](segment const& s, std::uint64_t before, bool is_wanted) {
    if (into.segments.size() == first) events_before = before;
    if (is_wanted) {
      into.segments.add(s);
    } else {
      thread.dead = false;  // there is more to come
      if (before < thread.events) thread.events = before;
    }
  };
  for (logged_chunk const* c = block.first_logged; c != nullptr; c = c->next) {
    if (c->position >= into.first_logged)
      add(c->records, c->events_before, c->position <= into.last_logged);
  }
  for (chunk* c = block.first; c != nullptr; c = c->next) {
    add({c->bytes(), c->index, c->carried, c->sealed != 0 ? c->sealed : published_size(block), 0,
         true},
        c->events_before, into.is_whole());
  }
  // After the position, so that they cover all its records.
  thread.moving_sites = platform::load_relaxed(block.moving_sites);
  thread.has_strays = platform::load_relaxed(block.has_strays) != 0 || thread.moving_sites != 0;
  into.add_thread(thread, first, {block.name, block.name_size},
                  platform::load_relaxed(block.dropped), events_before);
}

inline chunk& chunk_of(segment const& s) noexcept {
  return *reinterpret_cast<chunk*>(const_cast<std::byte*>(s.data));
}

/// Chunks that may be reused are copied afterwards, each by whoever needs it first: `copy_segment`,
/// or a thread that is about to reuse it. So the snapshot is of one moment, and no thread waits for
/// more than one chunk.
TRACELET_DETAIL_COLD inline void note_chunks(chunk_manager& chunks, bool with_slots,
                                             snapshot& into) noexcept {
  chunks.calibrate();
  trace_root& root = chunks.entries.root();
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
                 root.overwritten_until,
                 root.cleared_ticks};
  if (chunks.log != nullptr) chunks.log->hold(into);
  note_catalog(chunks.entries, into);
  into.first_ticks = chunks.clock.now();
  if (with_slots) note_slots(root, into);
  for (thread_block* block = chunks.threads(); block != nullptr; block = block->next) {
    note_thread(*block, into);
  }
  into.last_ticks = chunks.clock.now();
  if (!chunks.plan().overwrites()) {
    into.totals.overwritten = 0;  // its threads do not count their events
    return;
  }
  std::size_t size = 0;
  for (segment const& s : into.segments) size += s.is_in_use ? chunk_of(s).size : 0;
  into.copies.clear();
  std::byte* place = into.copies.extend(size);
  if (place == nullptr) into.clear();
  for (segment& s : into.segments) {
    if (!s.is_in_use) continue;
    chunk_of(s).copy_to = place;
    s.file_offset = static_cast<std::uint64_t>(place - into.copies.data());
    place += chunk_of(s).size;
  }
}

TRACELET_DETAIL_INLINE void copy_segment(segment& s, snapshot const& of) noexcept {
  std::byte* const place = of.copies.data() + s.file_offset;
  chunk& source = chunk_of(s);
  if (source.copy_to == place) std::memcpy(place, &source, s.size);
  source.copy_to = nullptr;
  s.data = place;
}

/// Without `keeps_open`, spans that were open in `taken` stay in the trace only for a decoder that
/// has seen their begins.
TRACELET_DETAIL_COLD inline void consume_snapshot(chunk_manager& chunks, snapshot const& taken,
                                                  bool keeps_open) noexcept {
  for (thread_view const& thread : taken.threads) {
    thread_block& block = *thread.block;
    if (block.serial != thread.serial || block.state == thread_state::free) continue;
    if (thread.segment_count != 0) {
      segment const& last = taken.segments[thread.first_segment + thread.segment_count - 1];
      block.consumed = {last.index, thread.events, last.size, keeps_open ? 1U : 0U};
      // The next chunk repeats the open spans, so a full one is done with.
      if (keeps_open && !last.is_in_use) block.consumed = {last.index + 1, thread.events, 0, 1};
    }
    for (logged_chunk*& c = block.first_logged;
         c != nullptr && (thread.dead || c->records.index < block.consumed.index); c = c->next) {
      c->owner = nullptr;
    }
    while (block.first != nullptr && (thread.dead || block.first->index < block.consumed.index)) {
      chunks.release_first(block);
    }
    if (thread.dead) chunks.remove(block);
  }
  for (async_slot const& copy : taken.async_slots) {
    if (copy.stranded_end != 0) platform::store_release(copy.next->id, 0);
  }
  chunks.entries.root().overwritten = 0;
}

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
