#pragma once

#include <tracelet/stats/late_spans.hpp>

#include "analysis/base/external_sorter.hpp"
#include "analysis/base/times.hpp"
#include "analysis/model/nesting.hpp"

namespace tracelet::analysis {

/// The self times of any number of spans that come whole and in any order, in a few MiB. A parent
/// may come last of all, so the spans wait in a temporary file.
class late_self_times {
 public:
  void add(late_spans::span const& late) {
    if (late.end_ns == late.start_ns) return;
    spans_.add(
        {late.thread, late.start_ns, arrivals_++, late.is_work ? late.row : no_row, late.end_ns});
  }

  /// Gives `take` rows with their self times from `from_ns` on. A row may come twice.
  void finish(std::int64_t from_ns, std::invocable<std::uint32_t, std::int64_t> auto take) {
    nest<twins>(
        in_nesting_order{this, from_ns},
        [](nested_span const& next, twins const* /*parent*/) { return next.rows; },
        [&](twins const& rows, std::int64_t self_ns) {
          if (rows.last != no_row) add_time(tally_of(rows.last, rows.thread).as_last_ns, self_ns);
          if (rows.first != no_row)
            add_time(tally_of(rows.first, rows.thread).as_first_ns, self_ns);
        });
    for (tally const& t : tallies_) {
      std::int64_t const self_ns =
          votes_.is_children_first(t.thread) ? t.as_first_ns : t.as_last_ns;
      if (self_ns != 0) take(t.row, self_ns);
    }
  }

 private:
  static constexpr std::uint32_t no_row = UINT32_MAX;

  struct span {
    // NOLINTNEXTLINE(modernize-use-nullptr): it sees the 0 that the result is compared with
    std::strong_ordering operator<=>(span const&) const = default;

    std::uint64_t thread;
    std::int64_t start_ns;
    std::uint32_t arrival, row;
    std::int64_t end_ns;
  };

  /// Of spans with identical times, either the first or the last to arrive is the innermost. Only
  /// all the votes tell which, so both are counted.
  struct twins {
    std::uint64_t thread;
    std::uint32_t first, last;  // their rows
  };

  struct tally {
    std::uint64_t thread;
    std::uint32_t row;
    std::int64_t as_first_ns, as_last_ns;
  };

  struct nested_span {
    std::uint32_t lane;
    std::int64_t start_ns, end_ns;
    twins rows;
  };

  struct in_nesting_order {
    void for_each(auto visit) const {
      std::vector<span> together;  // they have one thread and one start
      std::uint32_t lane = 0;
      owner->spans_.finish([&](span const& next) {
        owner->votes_.add(next.thread, next.start_ns, next.end_ns);
        if (!together.empty()) {
          bool const is_other_thread = next.thread != together[0].thread;
          if (is_other_thread || next.start_ns != together[0].start_ns)
            flush(together, lane, visit);
          if (is_other_thread) ++lane;
        }
        together.push_back(next);
      });
      flush(together, lane, visit);
    }

    void flush(std::vector<span>& together, std::uint32_t lane, auto& visit) const {
      if (together.size() > 1) {
        std::sort(together.begin(), together.end(), [](span const& a, span const& b) {
          return std::pair(b.end_ns, a.arrival) < std::pair(a.end_ns, b.arrival);
        });
      }
      for (auto first = together.begin(), last = first; first != together.end(); first = last) {
        while (last != together.end() && last->end_ns == first->end_ns) ++last;
        visit(nested_span{lane,
                          std::max(first->start_ns, from_ns),
                          first->end_ns,
                          {first->thread, first->row, std::prev(last)->row}});
      }
      together.clear();
    }

    late_self_times* owner;
    std::int64_t from_ns;
  };

  /// Tracks vote apart from threads, so each row has two.
  tally& tally_of(std::uint32_t row, std::uint64_t thread) {
    std::size_t const at = 2 * std::size_t{row} + (is_track(tid_of(thread)) ? 1 : 0);
    if (at >= tallies_.size()) tallies_.resize(at + 1);
    tallies_[at].thread = thread;
    tallies_[at].row = row;
    return tallies_[at];
  }

  external_sorter<span> spans_;
  tie_votes votes_;
  std::vector<tally> tallies_;
  std::uint32_t arrivals_ = 0;
};

}  // namespace tracelet::analysis
