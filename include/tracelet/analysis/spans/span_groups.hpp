#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <tracelet/analysis/keyed_list.hpp>
#include <tracelet/analysis/spans/duration_list.hpp>
#include <tracelet/analysis/spans/span_table.hpp>
#include <tuple>
#include <utility>
#include <vector>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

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

/// The wholes of which self times are shares: the time of all threads, and that of all devices.
class place_times {
 public:
  void add(span_place place, std::int64_t self_ns) noexcept {
    add_time(times_ns_[static_cast<std::size_t>(place)], self_ns);
  }

  static constexpr bool has_shares(span_place place) noexcept {
    return place == span_place::thread || place == span_place::device;
  }

  std::int64_t operator[](span_place place) const noexcept {
    return times_ns_[static_cast<std::size_t>(place)];
  }

 private:
  std::array<std::int64_t, 4> times_ns_{};
};

/// The spans of any number of traces, grouped as their tables' options say.
class span_groups {
 public:
  void add(span_table const& table) {
    std::vector<tally> tallies;
    std::vector<std::uint32_t> const tally_of = assign_tallies(table, tallies);
    auto const enter = [&](span_record const& span, std::uint32_t /*parent*/) {
      if (!span.counted()) return no_tally;
      tally& t = tallies[tally_of[span.label()]];
      add_time(t.group->total_ns, t.covered.add(span));
      t.group->durations.add(span.duration_ns());
      return tally_of[span.label()];
    };
    table.walk(enter, [&](std::uint32_t number, std::int64_t self_ns) {
      if (number != no_tally) add_time(tallies[number].group->self_ns, self_ns);
    });
    grain_ns_ = std::max(grain_ns_, table.grain_ns());
  }

  auto begin() const noexcept { return groups_.begin(); }
  auto end() const noexcept { return groups_.end(); }
  std::size_t size() const noexcept { return groups_.size(); }
  /// That of the coarsest clock.
  double grain_ns() const noexcept { return grain_ns_; }

  place_times wholes() const noexcept {
    place_times sums;
    for (span_group const& group : groups_) sums.add(group.place, group.self_ns);
    return sums;
  }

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

  /// Their names are valid as long as this object.
  std::vector<span_totals> totals() const {
    std::vector<span_totals> rows;
    for (span_group const* group : ranking()) rows.push_back(group->totals());
    return rows;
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
  static constexpr std::uint32_t no_tally = UINT32_MAX;

  /// A group, while one table is added.
  struct tally {
    span_group* group;
    covered_time covered = {};
    std::size_t calls = 0;
  };

  /// Returns the number of each label's tally.
  std::vector<std::uint32_t> assign_tallies(span_table const& table, std::vector<tally>& tallies) {
    // At first it counts the calls.
    std::vector<std::uint32_t> tally_of(table.labels().size());
    table.for_each(
        [&](span_record const& span) { tally_of[span.label()] += span.counted() ? 1U : 0U; });
    std::vector<std::uint32_t> tally_of_group;
    tallies.reserve(tally_of.size());
    for (std::uint32_t label = 0; label < tally_of.size(); ++label) {
      if (tally_of[label] == 0) continue;
      std::uint32_t const group =
          group_number(table.group_name(label), table.labels().context(label).place);
      tally_of_group.resize(groups_.size(), no_tally);
      if (tally_of_group[group] == no_tally) {
        tally_of_group[group] = static_cast<std::uint32_t>(tallies.size());
        tallies.push_back({&groups_[group]});
      }
      tallies[tally_of_group[group]].calls += std::exchange(tally_of[label], tally_of_group[group]);
    }
    for (tally const& t : tallies) t.group->durations.expect(t.calls);
    return tally_of;
  }

  std::uint32_t group_number(std::string_view name, span_place place) {
    std::uint32_t const number = names_.number(name, static_cast<std::uint64_t>(place));
    if (number == groups_.size()) groups_.push_back({names_[number], place});
    return number;
  }

  string_pool names_;
  std::deque<span_group> groups_;
  double grain_ns_ = 0;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
