#pragma once

#include <istream>
#include "analysis/import/memory/left_behind.hpp"
#include "analysis/import/memory/live_journal.hpp"
#include "analysis/import/memory/mapped_chunks.hpp"
#include "analysis/import/trace_losses.hpp"

namespace tracelet::analysis {

/// Makes of a journal the same snapshot that a running tracer takes of itself.
class mapped_snapshot {
 public:
  mapped_snapshot(mapped_image& image, mapped_chunks& chunks, snapshot& into)
      : image_(&image), chunks_(&chunks), into_(&into) {
    into.source = &chunks;
    into.totals = image.root();
    check_clock(into.totals);
    add_sites();
    add_facts();
    image.for_each_thread([&](thread_block const& block, std::uint64_t /*offset*/) {
      if (block.state != thread_state::free) add_thread(block);
      add_slots(block);
    });
    std::sort(into.threads.begin(), into.threads.end(),
              [](auto const& a, auto const& b) { return a.serial > b.serial; });
  }

 private:
  static constexpr std::size_t description_limit = 64 * 1024;

  static void check_clock(trace_root& root) {
    auto const is_time = [](double ns) { return ns >= 0 && ns <= 1e12; };
    auto const ns_per_tick = std::bit_cast<double>(root.ns_per_tick);
    if (!is_time(ns_per_tick) || ns_per_tick < 1e-6) {
      refuse_at(sizeof(catalog_header) + 8, "the journal's clock rate is damaged");
    }
    if (!is_time(root.clock_cost_ns)) root.clock_cost_ns = 0;
    if (!is_time(root.clock_resolution_ns)) root.clock_resolution_ns = 0;
  }

  // Ids count down to 1 along the list. If they do not, no record can be trusted to name its site.
  void add_sites() {
    std::vector<site_view> newest_first;
    std::uint32_t expected = 0;
    image_->walk(into_->totals.newest_site, [&](site_entry const& site, std::string_view rest,
                                                std::uint64_t /*offset*/) {
      std::uint64_t const size = std::uint64_t{site.description_size} + site.file_size;
      if ((!newest_first.empty() && site.id != expected) || size > rest.size() ||
          size > description_limit || !image_->claim_bytes(size)) {
        refuse_at(sizeof(catalog_header), "the journal's list of sites is damaged");
      }
      newest_first.push_back(view_site(rest.substr(0, site.description_size),
                                       rest.substr(site.description_size, site.file_size)));
      expected = site.id - 1;
      return site.older;
    });
    if (expected != 0) refuse_at(sizeof(catalog_header), "the journal's list of sites is cut");
    std::reverse(newest_first.begin(), newest_first.end());
    into_->sites.append(newest_first);
    into_->names.update(into_->sites);
  }

  void add_facts() {
    image_->walk(into_->totals.facts, [&](fact_entry const& fact, std::string_view rest,
                                          std::uint64_t /*offset*/) {
      std::uint64_t const size = std::uint64_t{fact.key_size} + fact.text_size;
      if (size <= rest.size() && fact.kind <= field_kind::text && image_->claim_bytes(size)) {
        into_->add_fact(fact, rest.data());
      } else {
        image_->damaged = true;
      }
      return fact.next;
    });
  }

  void add_thread(thread_block const& block) {
    auto const chunks = chunks_->take_chunks_of(block.serial);
    std::size_t const first_segment = into_->segments.size();
    for (mapped_chunks::found_chunk const& found : chunks) into_->segments.push(found.records);
    into_->add_thread({.block = nullptr,
                       .serial = block.serial,
                       .events = block.events,
                       .consumed = block.consumed,
                       .tid = block.tid,
                       .tag = block.tag,
                       .has_strays = block.has_strays != 0 || block.moving_sites != 0,
                       .moving_sites = block.moving_sites},
                      first_segment,
                      {block.name, std::min<std::size_t>(block.name_size, thread_name_limit)},
                      block.dropped, chunks.empty() ? block.events : chunks[0].events_before);
  }

  void add_slots(thread_block const& block) {
    image_->walk(block.first_slot,
                 [&](async_slot const& slot, std::string_view /*rest*/, std::uint64_t /*offset*/) {
                   if (slot.id != 0 && into_->async_slots.push(slot))
                     into_->async_slots.back().id &= ~ending_flag;
                   return slot.next != block.first_slot ? slot.next : nullptr;
                 });
  }

  mapped_image* image_;
  mapped_chunks* chunks_;
  snapshot* into_;
};

/// Reads a journal, left behind or still in use. What ended before `from_ns` may be left out.
/// Throws `trace_error` if nothing can be read.
inline void read_mapped(std::istream& in, event_sink& sink, std::int64_t from_ns = INT64_MIN,
                        live_journal const& live = {}) {
  mapped_image image(in);
  journal_state const state = image.is_flat() ? journal_state::in_use : image.header().state;
  if (state == journal_state::being_made) {  // so it has no event yet
    trace_info const info{.details = {&unfinished_run, 1}};
    sink.start(info);
    return sink.finish(info);
  }
  mapped_chunks chunks(image, from_ns);
  scratch memory;
  snapshot taken(memory);
  if (state != journal_state::finished) taken.notes = {&unfinished_run, 1};
  mapped_snapshot const owner(image, chunks, taken);
  bool const goes_on = state == journal_state::in_use && taken.totals.base_time_ns > 0 &&
                       live.is_mapped_by(taken.totals.pid);
  decode_left_behind(
      taken, memory, sink, image.damaged,
      goes_on ? std::max<std::int64_t>(live.now_ns - taken.totals.base_time_ns, 0) : 0);
}

}  // namespace tracelet::analysis
