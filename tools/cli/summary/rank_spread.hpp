#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tracelet/analysis/spans/span_table.hpp>
#include <utility>
#include <vector>

#include "common/ranks.hpp"
#include "table/table.hpp"

namespace tracelet::cli {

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
  void add(span_table const& table, std::string_view path, bool is_alone) {
    std::set<std::int64_t> merged;
    for (auto const& process : table.threads().processes()) {
      if (auto const own_rank = rank_of_process(process.second)) merged.insert(*own_rank);
    }
    auto const rank = rank_of_trace(table.info(), merged.empty() ? path : "");
    if (rank) merged = {*rank};
    if (merged.size() < (is_alone ? 2 : 1)) return;
    ranks_.merge(merged);

    struct target {
      std::int64_t* total_ns = nullptr;
      covered_time* covered = nullptr;
      bool known = false;
    };
    std::vector<target> targets(table.labels().size());
    std::map<std::int64_t const*, covered_time> covered;
    table.for_each([&](span_record const& span) {
      if (!span.counted()) return;
      target& to = targets[span.label()];
      if (!std::exchange(to.known, true)) {
        span_context const& context = table.labels().context(span.label());
        auto const own_rank = rank ? rank : rank_of_process(table.threads().process(context.pid));
        if (!own_rank) return;
        to.total_ns = &totals_[{table.group_name(span.label()), context.place}][*own_rank];
        to.covered = &covered[to.total_ns];
      }
      if (to.total_ns != nullptr) add_time(*to.total_ns, to.covered->add(span));
    });
  }

  std::size_t rank_count() const noexcept { return ranks_.size(); }

  /// A rank without the name has spent no time in it.
  rank_row row(std::string_view name, span_place place) const {
    auto const found = totals_.find({std::string(name), place});
    if (found == totals_.end()) return {};
    auto const by_time = [](auto const& a, auto const& b) { return a.second < b.second; };
    auto const& times = found->second;
    auto const [slowest, most_ns] = *std::max_element(times.begin(), times.end(), by_time);
    std::int64_t const least_ns =
        times.size() == ranks_.size()
            ? std::min_element(times.begin(), times.end(), by_time)->second
            : 0;
    return {nanoseconds(least_ns), nanoseconds(most_ns), share_of(most_ns - least_ns, most_ns),
            slowest};
  }

 private:
  std::map<std::pair<std::string, span_place>, std::map<std::int64_t, std::int64_t>> totals_;
  std::set<std::int64_t> ranks_;
};

}  // namespace tracelet::cli
