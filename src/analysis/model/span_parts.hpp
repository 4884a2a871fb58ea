#pragma once

#include <bit>
#include <deque>
#include <numeric>
#include <tracelet/event/parts.hpp>
#include <tracelet/format/digest.hpp>

#include "analysis/model/lanes.hpp"

namespace tracelet::analysis {

/// Which spans are part of which. It goes by their rows in the columns, and gives positions.
class span_parts {
 public:
  static bool has_ids(event const& span) {
    return std::ranges::any_of(span.args, [](field const& f) { return is_part_key(f.key); });
  }

  /// For a span that `has_ids`, before the lanes get it.
  void add(event const& span, std::uint32_t row, span_lanes const& lanes) {
    for_each_id(span.args, context_key.view(), [&](std::uint64_t id) {
      contexts_.push_back({id, row, span.pid});
    });
    std::size_t const first = uses_.size();
    for_each_id(span.args, part_of_key.view(), [&](std::uint64_t id) {
      uses_.push_back({id, row, span.pid});
    });
    if (span.kind == event_kind::async_span)
      async_.push_back({row, lanes.async_count(), span.pid, uses_.size() == first + 1});
  }

  /// Finds the wholes. Then an async part that has only one, and fits into it, joins its lane.
  void link(std::size_t row_count, span_lanes& lanes) {
    if (uses_.empty()) return void(*this = {});
    find_wholes(row_count);
    nest_async(row_count, lanes);
    async_ = {};
  }

  /// After `link`, once the lanes are in order. It gets the position and the start of each row.
  void finish(std::span<std::uint32_t const> positions, std::span<std::int64_t const> starts_ns) {
    if (empty()) return;
    parts_.starts.assign(wholes_.starts.size() + 1, 0);
    for (std::uint32_t const whole : wholes_.items) ++parts_.starts[whole + 2];
    std::partial_sum(parts_.starts.begin(), parts_.starts.end(), parts_.starts.begin());
    parts_.items.resize(wholes_.items.size());
    for (std::uint32_t row = 0; row < positions.size(); ++row) {
      for (std::uint32_t const whole : wholes_.of(row))
        parts_.items[parts_.starts[whole + 1]++] = row;
    }
    parts_.starts.pop_back();
    for (std::uint32_t row = 0; row < positions.size(); ++row) {
      std::ranges::sort(
          std::span(parts_.items).subspan(parts_.starts[row], parts_.of(row).size()), {},
          [&](std::uint32_t part) { return std::pair(starts_ns[part], positions[part]); });
    }
    for (std::uint32_t& part : parts_.items) part = positions[part];
    for (std::uint32_t& whole : wholes_.items) whole = positions[whole];
  }

  std::span<std::uint32_t const> parts_of(std::uint32_t row) const { return parts_.of(row); }
  std::span<std::uint32_t const> wholes_of(std::uint32_t row) const { return wholes_.of(row); }
  bool empty() const noexcept { return wholes_.items.empty(); }

 private:
  static constexpr std::uint32_t none = UINT32_MAX;

  struct mention {
    std::uint64_t id;
    std::uint32_t row, pid;
  };

  struct async_row {
    std::uint32_t row, number, pid;  // the second among the lanes' async spans
    bool has_one_whole;
  };

  /// A list for each row, back to back.
  struct lists {
    std::span<std::uint32_t const> of(std::uint32_t row) const {
      if (std::size_t{row} + 1 >= starts.size()) return {};
      return std::span(items).subspan(starts[row], starts[row + 1] - starts[row]);
    }

    std::vector<std::uint32_t> starts, items;
  };

  /// Finds the span with an id. A file that was merged with a copy of itself has each id twice, so
  /// the asker's own process comes first.
  class context_index {
   public:
    explicit context_index(std::deque<mention> const& all)
        : all_(&all), places_(std::bit_ceil(2 * all.size() + 2), none) {
      for (std::uint32_t at = 0; at < all.size(); ++at) {
        std::uint32_t unused = none;
        std::uint32_t& place = places_[search(all[at], unused)];
        if (place == none) place = at;
      }
    }

    std::uint32_t row_for(mention const& use) const {
      std::uint32_t elsewhere = none;
      std::uint32_t const own = places_[search(use, elsewhere)];
      std::uint32_t const found = own != none ? own : elsewhere;
      return found != none ? (*all_)[found].row : none;
    }

   private:
    /// The place that has this id of this process, or else an empty one.
    std::size_t search(mention const& wanted, std::uint32_t& elsewhere) const {
      std::size_t const mask = places_.size() - 1;
      auto at = static_cast<std::size_t>(digest().add(wanted.id).value) & mask;
      for (; places_[at] != none; at = (at + 1) & mask) {
        mention const& known = (*all_)[places_[at]];
        if (known.id != wanted.id) continue;
        if (known.pid == wanted.pid) break;
        elsewhere = std::min(elsewhere, places_[at]);
      }
      return at;
    }

    std::deque<mention> const* all_;
    std::vector<std::uint32_t> places_;
  };

  void find_wholes(std::size_t row_count) {
    if (uses_.size() >= none) throw trace_error("too many parts of spans");
    context_index const index(contexts_);
    std::vector<std::uint32_t> last_part(row_count, none);  // so that a pair counts once
    wholes_.starts.assign(row_count + 1, 0);
    for (; !uses_.empty(); uses_.pop_front()) {
      std::uint32_t const part = uses_.front().row, whole = index.row_for(uses_.front());
      if (whole == none || whole == part || std::exchange(last_part[whole], part) == part) continue;
      wholes_.items.push_back(whole);
      ++wholes_.starts[part + 1];
    }
    std::partial_sum(wholes_.starts.begin(), wholes_.starts.end(), wholes_.starts.begin());
    contexts_ = {};
  }

  void nest_async(std::size_t row_count, span_lanes& lanes) const {
    struct candidate {
      std::int64_t start_ns, end_ns;
      std::uint32_t part, whole;
      bool shares_lane;
    };
    std::vector<std::uint32_t> place_of(async_.empty() ? 0 : row_count, none);
    for (std::uint32_t at = 0; at < async_.size(); ++at) place_of[async_[at].row] = at;
    std::vector<candidate> all;
    for (async_row const& part : async_) {
      auto const wholes = wholes_.of(part.row);
      if (!part.has_one_whole || wholes.empty() || place_of[wholes[0]] == none) continue;
      async_row const& whole = async_[place_of[wholes[0]]];
      auto const [start_ns, end_ns] = lanes.async_times(part.number);
      if (whole.pid == part.pid) {
        all.push_back({start_ns, end_ns, part.number, whole.number,
                       lanes.async_key_of(part.number) == lanes.async_key_of(whole.number)});
      }
    }
    // Outer ones first, so that a whole has its final lane before its parts join it.
    std::sort(all.begin(), all.end(), [](candidate const& a, candidate const& b) {
      return std::tuple(a.start_ns, b.end_ns, a.part) < std::tuple(b.start_ns, a.end_ns, b.part);
    });
    std::vector<std::int64_t> free_from(all.empty() ? 0 : lanes.async_count(), INT64_MIN);
    for (candidate const& one : all) {
      auto const [start_ns, end_ns] = lanes.async_times(one.whole);
      room_for_parts room(start_ns, end_ns);
      room.free_from_ns = std::max(start_ns, free_from[one.whole]);
      if (room.take(one.start_ns, one.end_ns)) {
        free_from[one.whole] = room.free_from_ns;
        lanes.move_async(one.part, lanes.async_key_of(one.whole));
      } else if (one.shares_lane) {  // a writer that met them in another order chose otherwise
        lanes.move_async(one.part, digest().add(lanes.async_key_of(one.part)).add(one.part).value);
      }
    }
  }

  std::deque<mention> contexts_, uses_;  // in the order of their rows
  std::deque<async_row> async_;
  lists wholes_, parts_;
};

}  // namespace tracelet::analysis
