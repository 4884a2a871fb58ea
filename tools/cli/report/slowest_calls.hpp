#pragma once

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "input/in_parallel.hpp"
#include "report/report_source.hpp"

namespace tracelet::cli {

/// Reads the runs again, to explain the slowest calls of the names with the most time. A pipe
/// cannot be.
inline void add_slowest_calls(report_source& source, std::vector<run_files> const& runs,
                              run_reading const& how) {
  constexpr std::size_t most_names = 50, most_calls = 3;
  summary_options const& selection = how.selection;
  // Only then are the rows the names, and their calls those that `slowest` would look at.
  if (selection.by != group_by::name || !selection.then_by.empty() || selection.skip_calls != 0 ||
      how.device_time)
    return;
  std::vector<span_group const*> groups = source.groups.ranking();
  std::erase_if(groups, [](span_group const* g) { return g->durations.size() < 2; });
  std::set<std::string> names;
  for (std::size_t const at :
       heaviest(groups.size(), most_names, [&](std::size_t of) { return groups[of]->total_ns; }))
    names.emplace(groups[at]->name);
  if (names.empty()) return;
  slow_call_query const query{{names.begin(), names.end()}, false, most_calls, selection};
  auto const find = [&](std::size_t at) {
    if (!rereadable_input::is_regular(runs[at])) return std::vector<slow_name>();
    rereadable_input input(runs[at], source.reading[at]);
    return find_slow_calls(input, query);
  };
  in_parallel(runs.size(), how.jobs, find, [&](std::vector<slow_name> const& found) {
    for (std::size_t at = 0; at < found.size(); ++at) {
      std::vector<slow_call>& kept = source.slowest[query.names[at]];
      std::copy_if(found[at].slowest.begin(), found[at].slowest.end(), std::back_inserter(kept),
                   [](slow_call const& c) { return c.took_ns > c.typical_ns; });
      std::stable_sort(kept.begin(), kept.end(),
                       [](auto const& a, auto const& b) { return a.took_ns > b.took_ns; });
      if (kept.size() > most_calls) kept.erase(kept.begin() + most_calls, kept.end());
    }
  });
}

}  // namespace tracelet::cli
