#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "diff/comparison.hpp"
#include "table/table.hpp"

namespace tracelet::cli {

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
    if (count < most_named) named += join({count > 0 ? ", " : "", label(c.name)});
    ++count;
    runs = std::max(runs, c.runs_needed.value_or(0));
    if (!c.runs_needed) ++hopeless;
  }
  if (count == 0) return {};
  if (count > most_named) named += join({" and ", decimal(count - most_named), " more"});
  std::vector<std::string> lines = {join({"A slowdown above ", readable_text(rules.limit_percent),
                                          "% cannot be ruled out for ", named, "."})};
  if (runs != 0)
    lines.push_back(
        join({"About ", decimal(runs), rules.is_paired ? " pairs of runs" : " runs a side",
              " would settle ", hopeless == 0 ? "it." : "some of it."}));
  if (hopeless != 0) {
    lines.push_back(
        join({"Names too short for the clock, or too noisy for ", decimal(name_change::most_runs),
              " runs: ", decimal(hopeless), ". --min-share leaves out small ones."}));
  }
  return lines;
}

}  // namespace tracelet::cli
