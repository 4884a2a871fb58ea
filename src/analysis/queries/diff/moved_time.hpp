#pragma once

#include "analysis/queries/diff/comparison.hpp"
#include "analysis/queries/diff/run_costs.hpp"

namespace tracelet::analysis {

/// Judges the names that are new or have more calls. Their time is no regression as far as it only
/// came from a name beside them, or from the span around them. The other names have their verdicts.
void judge_gains(diff_side const& base, diff_side const& next, run_costs const& costs,
                 interval_maker const& maker, comparison_rules const& rules,
                 std::span<name_change> changes);

}  // namespace tracelet::analysis
