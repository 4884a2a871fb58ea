#pragma once

#include "analysis/model/grouping.hpp"
#include "analysis/queries/duration_list.hpp"

namespace tracelet::analysis {

/// The spans of one row of a summary.
struct span_group {
  std::string_view name;
  span_place place = span_place::thread;
  covered_time covered = {};
  std::int64_t self_ns = 0;
  duration_list durations = {};  // never empty

  span_totals totals() const {
    span_totals row{.name = name,
                    .async = place == span_place::async,
                    .total_ns = covered.total_ns,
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
    std::vector<span_group*> const group_of = groups_by_key(rows);
    auto const enter = [&](selected_span const& span,
                           span_group* const* /*parent*/) -> span_group* {
      if (!span.is_listed()) return nullptr;
      span_group* const group = group_of[rows.key_of(span)];
      group->covered.add(span);
      group->durations.add(span.duration_ns());
      return group;
    };
    wholes_.add(rows.spans().nest<span_group*>(enter, [](span_group* group, std::int64_t self_ns) {
      if (group != nullptr) add_time(group->self_ns, self_ns);
    }));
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
    // With its keys beside it, a group need not be visited for each comparison.
    std::vector<std::tuple<bool, std::int64_t, std::string_view, span_place, span_group const*>>
        keys;
    keys.reserve(size());
    for (span_group const& g : groups_)
      keys.emplace_back(g.place == span_place::nowhere, -g.self_ns, g.name, g.place, &g);
    std::sort(keys.begin(), keys.end());
    std::vector<span_group const*> order(size());
    std::transform(keys.begin(), keys.end(), order.begin(),
                   [](auto const& key) { return std::get<4>(key); });
    return order;
  }

  trace_notes notes() const {
    string_pool async_names;
    trace_notes found;
    for (span_group const& group : groups_) {
      if (group.place == span_place::async) async_names.number(group.name);
      if (group.place == span_place::nowhere && found.empty()) {
        found.push_back(
            fmt::format(R"(the span "{}" is no work, and is left out of the shares)", group.name));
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
  /// Counting the calls first saves the memory that growing lists would waste.
  std::vector<span_group*> groups_by_key(grouping& rows) {
    std::vector<std::pair<std::uint32_t, span_place>> calls;
    rows.spans().for_each([&](selected_span const& span) {
      std::uint32_t const key = rows.key_of(span);
      if (key >= calls.size()) calls.resize(key + 1);
      calls[key].first += span.is_listed() ? 1U : 0U;
      calls[key].second = span.place;
    });
    std::vector<span_group*> found(calls.size());
    for (std::uint32_t key = 0; key < calls.size(); ++key) {
      if (calls[key].first == 0) continue;
      found[key] = &group(rows.name(key), calls[key].second);
      found[key]->covered.next_trace();
      found[key]->durations.expect(calls[key].first);
    }
    return found;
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
