#pragma once

#include "analysis/model/grouping.hpp"
#include "analysis/queries/duration_list.hpp"

namespace tracelet::analysis {

/// The spans of one row of a summary.
struct span_group {
  std::string_view name;
  span_place place = span_place::thread;
  std::int64_t total_ns = 0, self_ns = 0;
  duration_list durations = {};  // never empty

  span_totals totals() const {
    span_totals row{.name = name,
                    .async = place == span_place::async,
                    .total_ns = total_ns,
                    .self_ns = self_ns,
                    .device = place == span_place::device};
    durations.describe(row);
    return row;
  }
};

/// The spans of any number of traces, in rows.
class span_groups {
 public:
  void add(grouping& rows) {
    std::vector<tally> tallies = tallies_of(rows);
    auto const enter = [&](selected_span const& span,
                           span_group* const* /*parent*/) -> span_group* {
      if (!span.is_listed()) return nullptr;
      tally& t = tallies[rows.row_of(span)];
      t.covered.add(span);
      t.group->durations.add(span.duration_ns());
      return t.group;
    };
    wholes_.add(rows.spans().nest<span_group*>(enter, [](span_group* group, std::int64_t self_ns) {
      if (group != nullptr) add_time(group->self_ns, self_ns);
    }));
    for (tally const& t : tallies) {
      if (t.group != nullptr) add_time(t.group->total_ns, t.covered.total_ns);
    }
    grain_ns_ = std::max(grain_ns_, rows.spans().model().grain_ns());
  }

  auto begin() const noexcept { return groups_.begin(); }
  auto end() const noexcept { return groups_.end(); }
  std::size_t size() const noexcept { return groups_.size(); }
  /// That of the coarsest clock.
  double grain_ns() const noexcept { return grain_ns_; }

  place_times const& wholes() const noexcept { return wholes_; }

  /// Largest self time first, and what is no work last.
  std::vector<span_group const*> ranking() const {
    std::vector<span_group const*> order;
    for (span_group const& group : groups_) order.push_back(&group);
    auto const key = [](span_group const* g) {
      return std::tuple(g->place == span_place::nowhere, -g->self_ns, g->name, g->place);
    };
    std::sort(order.begin(), order.end(), [&](auto a, auto b) { return key(a) < key(b); });
    return order;
  }

  trace_notes notes() const {
    string_pool async_names;
    trace_notes found;
    for (span_group const& group : groups_) {
      if (group.place == span_place::async) async_names.number(group.name);
      if (group.place == span_place::nowhere && found.empty()) {
        found.emplace_back(
            R"(the span "PyTorch Profiler" is no work, and is left out of the shares)");
      }
    }
    // MXNet, for one, writes each operator both ways.
    auto const count = std::count_if(begin(), end(), [&](span_group const& group) {
      return group.place == span_place::thread && async_names.contains(group.name);
    });
    note_count(found, "names with both thread and async spans, in rows not to be added up",
               static_cast<std::uint64_t>(count));
    return found;
  }

 private:
  /// A group, while one trace is added.
  struct tally {
    span_group* group = nullptr;
    covered_time covered;
    std::size_t calls = 0;
  };

  /// By row. Counting the calls first saves the memory that growing lists would waste.
  std::vector<tally> tallies_of(grouping& rows) {
    std::vector<tally> tallies;
    rows.spans().for_each([&](selected_span const& span) {
      if (!span.is_listed()) return;
      std::uint32_t const row = rows.row_of(span);
      if (row >= tallies.size()) tallies.resize(row + 1);
      if (tallies[row].calls++ == 0) tallies[row].group = &group(rows.name(row), span.place);
    });
    for (tally const& t : tallies) {
      if (t.group != nullptr) t.group->durations.expect(t.calls);
    }
    return tallies;
  }

  span_group& group(std::string_view name, span_place place) {
    std::uint32_t const number = names_.number(name, static_cast<std::uint64_t>(place));
    if (number == groups_.size()) groups_.push_back({names_[number], place});
    return groups_[number];
  }

  place_times wholes_;
  string_pool names_;
  std::deque<span_group> groups_;
  double grain_ns_ = 0;
};

}  // namespace tracelet::analysis
