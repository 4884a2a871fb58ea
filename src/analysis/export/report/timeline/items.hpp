#pragma once

#include <set>

#include "analysis/export/report/timeline/detail_plan.hpp"
#include "analysis/export/report/timeline/layout.hpp"

namespace tracelet::analysis {

/// One box of a timeline: a span, or several short ones in a row.
struct timeline_item {
  std::int64_t start_ns, end_ns;
  model_span longest;
  std::uint64_t spans = 1;
  std::int64_t time_ns;  // a span's self time, or the sum of the merged ones' durations
};

using timeline_rows = std::vector<std::vector<timeline_item>>;

/// Tells the plan of each span.
inline void count_items(timeline_layout const& layout, std::int64_t from_ns, detail_plan& plan) {
  std::vector<std::int64_t> ends(layout.rows(), from_ns);
  layout.for_each([&](std::uint32_t row, model_span const& span) {
    std::int64_t const last_ns = std::exchange(ends[row], span.end_ns);
    plan.count(span.start_ns, span.end_ns - std::min(last_ns, span.start_ns));
  });
}

/// The spans at the `pinned` positions are never merged.
inline timeline_rows make_items(timeline_layout const& layout, detail_plan const& plan,
                                std::set<std::uint32_t> const& pinned) {
  timeline_rows rows(layout.rows());
  std::vector<bool> is_open(layout.rows());  // whether the row's last item takes more spans
  std::vector<bool> is_pinned(pinned.empty() ? 0 : *pinned.rbegin() + 1);
  for (std::uint32_t const position : pinned) is_pinned[position] = true;
  layout.for_each([&](std::uint32_t row, model_span const& span) {
    std::int64_t const grain_ns = plan.grain_during(span.start_ns, span.end_ns);
    bool const is_short = span.duration_ns() < grain_ns &&
                          !(span.position < is_pinned.size() && is_pinned[span.position]);
    timeline_item* const last = is_short && is_open[row] ? &rows[row].back() : nullptr;
    if (last != nullptr && span.start_ns - last->start_ns < grain_ns &&
        plan.grain_during(last->start_ns, span.end_ns) != 0) {
      last->end_ns = span.end_ns;
      ++last->spans;
      last->time_ns += span.duration_ns();
      if (span.duration_ns() > last->longest.duration_ns()) last->longest = span;
    } else {
      rows[row].push_back({span.start_ns, span.end_ns, span, 1, span.duration_ns()});
      is_open[row] = is_short;
    }
  });
  return rows;
}

/// Gives each item that is one span its self time.
inline void add_self_times(selection const& spans, timeline_rows& rows) {
  std::vector<timeline_item*> single;
  for (std::vector<timeline_item>& row : rows) {
    for (timeline_item& item : row) {
      if (item.spans == 1) single.push_back(&item);
    }
  }
  std::ranges::sort(single, {}, [](timeline_item const* item) { return item->longest.position; });
  auto next = single.begin();
  spans.nest<timeline_item*>(
      [&](selected_span const& span, timeline_item* const* /*parent*/) {
        bool const is_next = next != single.end() && (*next)->longest.position == span.position;
        return is_next ? *next++ : nullptr;
      },
      [](timeline_item* item, std::int64_t self_ns) {
        if (item != nullptr) item->time_ns = self_ns;
      });
}

}  // namespace tracelet::analysis
