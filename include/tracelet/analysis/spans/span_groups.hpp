#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <tracelet/analysis/keyed_list.hpp>
#include <tracelet/analysis/spans/span_table.hpp>
#include <tracelet/stats/span_totals.hpp>
#include <unordered_map>
#include <vector>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// The spans of one row of a summary.
struct span_group {
  std::string name;
  bool async = false;
  std::int64_t total_ns = 0, self_ns = 0;
  std::vector<std::int64_t> durations_ns = {};  // sorted, and never empty

  std::int64_t percentile(unsigned percent) const {
    return durations_ns[nearest_rank(durations_ns.size(), percent) - 1];
  }

  span_totals totals() const {
    time_sum sum;
    for (std::int64_t const duration_ns : durations_ns) sum.add(duration_ns);
    return {.name = name,
            .async = async,
            .calls = durations_ns.size(),
            .total_ns = total_ns,
            .self_ns = self_ns,
            .min_ns = durations_ns.front(),
            .mean_ns = sum.mean(durations_ns.size()),
            .p50_ns = percentile(50),
            .p90_ns = percentile(90),
            .p99_ns = percentile(99),
            .max_ns = durations_ns.back()};
  }
};

/// The spans of any number of traces, grouped as their tables' options say.
class span_groups {
 public:
  void add(span_table const& table) {
    constexpr std::uint32_t unknown = UINT32_MAX;
    std::vector<std::uint32_t> group_of(2 * table.label_count(), unknown);
    struct progress {
      covered_time covered;
      std::ptrdiff_t sorted_size;
    };
    std::unordered_map<std::uint32_t, progress> touched;
    for (span_record const& span : table.spans()) {
      if (!span.counted) continue;
      std::uint32_t& number = group_of[2 * std::size_t{span.label} + (span.async ? 1 : 0)];
      if (number == unknown) {
        std::string const name = table.group_name(span);
        number = groups_.number([&] { return span_group{name, span.async}; }, name, span.async);
        touched.try_emplace(number, progress{{}, std::ssize(groups_[number].durations_ns)});
      }
      span_group& group = groups_[number];
      add_time(group.total_ns, touched[number].covered.add(span));
      add_time(group.self_ns, span.self_ns);
      group.durations_ns.push_back(span.duration_ns());
    }
    for (auto const& [number, before] : touched) {
      std::vector<std::int64_t>& durations = groups_[number].durations_ns;
      std::sort(durations.begin() + before.sorted_size, durations.end());
      std::inplace_merge(durations.begin(), durations.begin() + before.sorted_size,
                         durations.end());
    }
    grain_ns_ = std::max(grain_ns_, table.grain_ns());
  }

  auto begin() const noexcept { return groups_.begin(); }
  auto end() const noexcept { return groups_.end(); }
  /// That of the coarsest clock.
  double grain_ns() const noexcept { return grain_ns_; }

  /// Largest self time first. Their names are valid as long as this object.
  std::vector<span_totals> totals() const {
    std::vector<span_totals> rows;
    for (span_group const& group : groups_) rows.push_back(group.totals());
    std::sort(rows.begin(), rows.end(), comes_first);
    return rows;
  }

  /// MXNet, for one, writes each operator both ways.
  void note_names_in_two_rows(trace_notes& notes) const {
    string_pool async_names;
    for (span_group const& group : groups_) {
      if (group.async) async_names.number(group.name);
    }
    std::uint64_t count = 0;
    for (span_group const& group : groups_) {
      if (!group.async && async_names.contains(group.name)) ++count;
    }
    note_count(notes, "names with both thread and async spans, in rows not to be added up", count);
  }

 private:
  keyed_list<span_group> groups_;
  double grain_ns_ = 0;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
