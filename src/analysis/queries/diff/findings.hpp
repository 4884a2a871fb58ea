#pragma once

#include <fmt/core.h>

#include "analysis/queries/diff/comparison.hpp"
#include "analysis/queries/row_types.hpp"

namespace tracelet::analysis {

/// Which names may hide a slowdown above the limit, and what would settle it. Empty if none does.
inline std::vector<std::string> doubt_findings(std::vector<name_change> const& changes,
                                               comparison_rules const& rules,
                                               std::invocable<std::string const&> auto label) {
  constexpr std::uint64_t most_named = 5;
  std::string named;
  std::uint64_t count = 0, hopeless = 0;
  std::size_t runs = 0;
  for (name_change const& c : changes) {
    if (!c.is_in_doubt) continue;
    if (count < most_named) named += fmt::format("{}{}", count > 0 ? ", " : "", label(c.name));
    ++count;
    runs = std::max(runs, c.runs_needed.value_or(0));
    if (!c.runs_needed) ++hopeless;
  }
  if (count == 0) return {};
  if (count > most_named) named += fmt::format(" and {} more", count - most_named);
  std::vector<std::string> lines = {fmt::format("A slowdown above {}% cannot be ruled out for {}.",
                                                readable_text(rules.limit_percent), named)};
  if (runs != 0)
    lines.push_back(fmt::format("About {}{} would settle {}", runs,
                                rules.is_paired ? " pairs of runs" : " runs a side",
                                hopeless == 0 ? "it." : "some of it."));
  if (hopeless != 0) {
    lines.push_back(
        fmt::format("Names too short for the clock, or too noisy for {} runs: {}. --min-share "
                    "leaves out small ones.",
                    name_change::most_runs, hopeless));
  }
  return lines;
}

}  // namespace tracelet::analysis
