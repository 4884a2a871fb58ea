#pragma once

#include <set>

#include "analysis/base/ranks.hpp"
#include "analysis/model/grouping.hpp"
#include "analysis/queries/row_types.hpp"

namespace tracelet::analysis {

/// The columns that a summary gains over several ranks.
struct rank_row {
  BOOST_HANA_DEFINE_STRUCT(rank_row, (nanoseconds, rank_min), (nanoseconds, rank_max),
                           (percentage, spread_percent),
                           (std::optional<std::int64_t>, slowest_rank));
};

/// The total time of each row of a summary on each rank.
class rank_spread {
 public:
  /// A merged trace has no rank of its own, whatever its `path`: its processes' names tell theirs.
  void add(grouping& rows, std::string_view path, bool is_alone) {
    trace_model const& model = rows.spans().model();
    std::set<std::int64_t> merged;
    for (auto const& process : model.threads().processes()) {
      if (auto const own_rank = rank_of_process(process.second)) merged.insert(*own_rank);
    }
    auto const rank = rank_of_trace(model.info(), merged.empty() ? path : "");
    if (rank) merged = {*rank};
    if (merged.size() < (is_alone ? 2 : 1)) return;
    ranks_.merge(merged);

    for (auto& [row, by_rank] : totals_) {
      for (auto& [its_rank, covered] : by_rank) covered.next_trace();
    }
    std::vector<std::pair<std::uint32_t, covered_time*>> last(model.labels().size(),
                                                              {UINT32_MAX, nullptr});
    rows.spans().for_each([&](selected_span const& span) {
      if (!span.is_listed()) return;
      auto& [key, covered] = last[span.label];
      if (std::uint32_t const own = rows.key_of(span); std::exchange(key, own) != own) {
        std::uint32_t const pid = pid_of(model.labels()[span.label].thread);
        if (auto const own_rank = rank ? rank : rank_of_process(model.threads().process_name(pid)))
          covered = &totals_[{rows.name(key), span.place}][*own_rank];
      }
      if (covered != nullptr) covered->add(span);
    });
  }

  std::size_t rank_count() const noexcept { return ranks_.size(); }

  /// A rank without the name has spent no time in it.
  rank_row row(std::string_view name, span_place place) const {
    auto const found = totals_.find({std::string(name), place});
    if (found == totals_.end()) return {};
    auto const by_time = [](auto const& a, auto const& b) {
      return a.second.total_ns < b.second.total_ns;
    };
    auto const& times = found->second;
    auto const slowest = std::max_element(times.begin(), times.end(), by_time);
    std::int64_t const most_ns = slowest->second.total_ns;
    std::int64_t const least_ns =
        times.size() == ranks_.size()
            ? std::min_element(times.begin(), times.end(), by_time)->second.total_ns
            : 0;
    return {nanoseconds(least_ns), nanoseconds(most_ns), share_of(most_ns - least_ns, most_ns),
            slowest->first};
  }

 private:
  std::map<std::pair<std::string, span_place>, std::map<std::int64_t, covered_time>> totals_;
  std::set<std::int64_t> ranks_;
};

}  // namespace tracelet::analysis
