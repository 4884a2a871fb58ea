#pragma once

#include "analysis/queries/diff/comparison.hpp"

namespace tracelet::analysis {

/// When to look at pairs of runs while they are being made. Each look is one more chance of a false
/// verdict, so they share the risk: half is for the look when the time is up, and the earlier ones,
/// however many, have the other half among them.
class look_plan {
 public:
  explicit look_plan(comparison_rules const& rules) : rules_(rules), risk_(rules.risk) {}

  /// The comparison, if a look is due and shows that more runs would tell no more.
  std::optional<comparison> look(diff_side const& base, diff_side const& next) {
    if (base.runs() < due_) return std::nullopt;
    due_ += due_ / 2;
    ++looks_;
    rules_.risk = risk_ / 2 * 4 / ((looks_ + 3) * (looks_ + 4));
    comparison found = compare_sides(base, next, rules_);
    unsettled_ = std::ranges::count_if(
        found.changes, [](name_change const& c) { return c.matters && !c.is_settled; });
    return unsettled_ == 0 ? std::optional(std::move(found)) : std::nullopt;
  }

  comparison last_look(diff_side const& base, diff_side const& next) {
    rules_.risk = risk_ / 2;
    return compare_sides(base, next, rules_);
  }

  /// These two are as of the latest look.
  comparison_rules const& rules() const noexcept { return rules_; }
  std::optional<std::ptrdiff_t> unsettled() const noexcept { return unsettled_; }

 private:
  comparison_rules rules_;
  double risk_, looks_ = 0;
  std::size_t due_ = 4;
  std::optional<std::ptrdiff_t> unsettled_;
};

}  // namespace tracelet::analysis
