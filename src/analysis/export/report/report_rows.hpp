#pragma once

#include <cmath>
#include "analysis/base/keyed_list.hpp"
#include "analysis/queries/span_groups.hpp"

#include "analysis/export/report/report_thinning.hpp"
#include "analysis/queries/diff/comparison.hpp"

namespace tracelet::analysis {

/// One name in a report's table. It has at least one of the two groups.
struct report_row {
  span_group const* now = nullptr;
  span_group const* base = nullptr;
  name_change const* change = nullptr;

  span_group const& either() const noexcept { return now != nullptr ? *now : *base; }
};

/// A row for each name of either side.
inline std::vector<report_row> all_report_rows(span_groups const& now, span_groups const& base,
                                               std::span<name_change const> changes) {
  if (changes.empty()) {  // no base, so no need for an index of what may be millions of names
    std::vector<report_row> rows;
    for (span_group const& group : now) rows.push_back({&group});
    return rows;
  }
  keyed_list<report_row> rows;
  auto const row = [&](std::string_view name, span_place place) -> report_row& {
    return rows.at(name, static_cast<std::uint8_t>(place));
  };
  for (span_group const& group : now) row(group.name, group.place).now = &group;
  for (span_group const& group : base) row(group.name, group.place).base = &group;
  for (name_change const& change : changes) row(change.name, change.place).change = &change;
  return {rows.begin(), rows.end()};
}

/// At most `most` rows. No one measure finds all that matter: a wrapper has little self time, and
/// a name that is gone has no time at all. So the measures take turns to choose their next row.
inline std::vector<report_row> choose_report_rows(std::span<report_row const> rows,
                                                  std::size_t most) {
  auto const ranking = [&](auto measure) {
    return heaviest(rows.size(), most, [&](std::size_t at) { return measure(rows[at]); });
  };
  std::vector<std::vector<std::size_t>> rankings = {
      ranking([](report_row const& row) { return row.either().self_ns; }),
      ranking([](report_row const& row) { return row.either().covered.total_ns; })};
  if (std::any_of(rows.begin(), rows.end(),
                  [](report_row const& row) { return row.change != nullptr; })) {
    rankings.push_back(ranking([](report_row const& row) {
      if (row.change == nullptr) return std::pair(false, -1.0);
      return std::pair(row.change->stands_out(), std::abs(row.change->self_change_ns()));
    }));
  }

  std::vector<report_row> chosen;
  std::vector<bool> taken(rows.size());
  for (std::size_t turn = 0; chosen.size() < std::min(most, rows.size()); ++turn) {
    std::size_t const at = rankings[turn % rankings.size()][turn / rankings.size()];
    if (!taken[at]) chosen.push_back(rows[at]);
    taken[at] = true;
  }
  return chosen;
}

}  // namespace tracelet::analysis
