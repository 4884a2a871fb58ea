#pragma once

#include <algorithm>
#include <istream>
#include <tracelet/analysis/read/memory/left_behind.hpp>
#include <tracelet/analysis/read/memory/mapped_image.hpp>
#include <tuple>
#include <vector>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// Makes of a mapped file the same snapshot that a running tracer takes of itself.
class mapped_snapshot {
 public:
  mapped_snapshot(mapped_image& image, snapshot& into) : image_(&image), into_(&into) {
    into.totals = image.root();
    check_clock(into.totals);
    add_sites();
    add_facts();
    std::sort(image.chunks.begin(), image.chunks.end(), [](auto const& a, auto const& b) {
      return std::tie(a.header.thread, a.header.index) < std::tie(b.header.thread, b.header.index);
    });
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
      refuse_at(sizeof(mapped_header) + 8, {"the mapped file's clock rate is damaged"});
    }
    if (!is_time(root.clock_cost_ns)) root.clock_cost_ns = 0;
    if (!is_time(root.clock_resolution_ns)) root.clock_resolution_ns = 0;
  }

  // Ids count down to 1 along the list. If they do not, no record can be trusted to name its site.
  void add_sites() {
    std::vector<site_view> newest_first;
    std::uint32_t expected = 0;
    image_->walk(into_->totals.newest_site, [&](site_entry const& site, std::string_view rest) {
      std::uint64_t const size = std::uint64_t{site.description_size} + site.file_size;
      if ((!newest_first.empty() && site.id != expected) || size > rest.size() ||
          size > description_limit || !image_->claim_bytes(size)) {
        refuse_at(sizeof(mapped_header), {"the mapped file's list of sites is damaged"});
      }
      newest_first.push_back(view_site(rest.substr(0, site.description_size),
                                       rest.substr(site.description_size, site.file_size)));
      expected = site.id - 1;
      return site.older;
    });
    if (expected != 0) refuse_at(sizeof(mapped_header), {"the mapped file's list of sites is cut"});
    std::reverse(newest_first.begin(), newest_first.end());
    into_->sites.append(newest_first);
  }

  void add_facts() {
    image_->walk(into_->totals.facts, [&](fact_entry const& fact, std::string_view rest) {
      std::uint64_t const size = std::uint64_t{fact.key_size} + fact.text_size;
      if (size <= rest.size() && fact.kind <= field_kind::text && image_->claim_bytes(size)) {
        into_->add_fact(fact, rest.data());
      } else {
        image_->damaged = true;
      }
      return fact.next;
    });
  }

  using chunk_range = std::span<mapped_image::chunk_copy>;

  /// The longest run of a thread's chunks without a hole. There is more than one run only if the
  /// program reused chunks, or filled one, while the file was read.
  chunk_range unbroken_chunks(std::uint64_t serial) const {
    auto& chunks = image_->chunks;
    auto next = std::partition_point(chunks.begin(), chunks.end(),
                                     [&](auto const& c) { return c.header.thread < serial; });
    chunk_range longest;
    for (auto first = next;
         next != chunks.end() && next->header.thread == serial && !next->bytes.empty(); ++next) {
      if (next != first && (next[-1].header.index + 1 != next->header.index ||
                            next[-1].header.sealed != next[-1].bytes.size())) {
        first = next;
      }
      if (chunk_range const run(first, next + 1); run.size() >= longest.size()) longest = run;
    }
    return longest;
  }

  void add_thread(thread_block const& block) {
    chunk_range const chunks = unbroken_chunks(block.serial);
    std::size_t const first_segment = into_->segments.size();
    std::uint64_t const events_before =
        chunks.empty() ? block.events : chunks[0].header.events_before;
    for (mapped_image::chunk_copy& copy : chunks) {
      // Moved, so that a damaged second block with this serial number finds nothing.
      std::vector<std::byte> const& bytes = kept_.emplace_back(std::exchange(copy.bytes, {}));
      into_->segments.push({bytes.data(), copy.header.index, copy.header.carried,
                            static_cast<std::uint32_t>(bytes.size())});
    }
    into_->add_thread({nullptr, block.serial, block.events, block.mark, block.tid, 0, 0, {}, false},
                      first_segment,
                      {block.name, std::min<std::size_t>(block.name_size, thread_name_limit)},
                      block.dropped, events_before);
  }

  void add_slots(thread_block const& block) {
    image_->walk(block.first_slot, [&](async_slot const& slot, std::string_view /*rest*/) {
      if (slot.id != 0) into_->async_slots.push(slot);
      return slot.next != block.first_slot ? slot.next : nullptr;
    });
  }

  mapped_image* image_;
  snapshot* into_;
  std::vector<std::vector<std::byte>> kept_;
};

/// Reads the file of a `storage::mapped`, left behind or still in use. Throws `trace_error` if
/// nothing can be read.
inline void read_mapped(std::istream& in, event_sink& sink) {
  mapped_image image(in);
  scratch memory;
  snapshot taken(memory);
  mapped_snapshot const owner(image, taken);
  decode_left_behind(taken, memory, sink, image.damaged);
}

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
