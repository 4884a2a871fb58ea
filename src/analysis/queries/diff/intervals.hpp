#pragma once

#include <map>

#include "analysis/base/library.hpp"

namespace tracelet::analysis {

// The statistics of a comparison, on logarithms of durations. docs/diff.md gives the method.

/// A change, which the truth is within `margin` of.
struct interval {
  double change, margin;
};

/// A variance that is itself an estimate.
struct scatter {
  double variance = 0;
  double freedom = 0;  // its degrees; with none, nothing is known
};

/// One name's typical duration in each run. If the runs are paired, `next` has the differences and
/// `base` is empty.
struct run_values {
  std::vector<double> base, next;

  /// Of one run, or of one pair's difference.
  scatter noise() const;
  double change() const;
};

/// What all names' noise says of any one's: Smyth's empirical Bayes estimate. It is worth at most
/// three degrees of freedom.
scatter common_noise(std::span<scatter const> names);

/// The same with one run a side, from how the names' changes scatter. Most must be unchanged.
scatter common_noise_of_changes(std::vector<double> changes);

/// Makes intervals that each miss the truth with a probability of `risk` at most.
class interval_maker {
 public:
  interval_maker(double risk, scatter common) noexcept : risk_(risk), common_(common) {}

  /// Nothing if no noise is known.
  std::optional<interval> between_runs(run_values values) const;

  /// Of a sum of independent errors, by Welch and Satterthwaite.
  double margin_of_sum(std::span<scatter const> parts) const;

  /// How many runs a side would shrink the margin to `wanted`, if their noise stays as it is.
  /// Nothing past `most`.
  std::optional<std::size_t> runs_for(run_values const& values, double wanted,
                                      std::size_t most) const;

 private:
  struct subset;

  static std::vector<subset> subsets_of(std::span<double const> sorted);
  std::optional<interval> of_subsets(subset const& base, subset const& next) const;
  double moderated(scatter own) const noexcept;
  double quantile(double freedom, double share_of_risk) const;

  double risk_;
  scatter common_;
  mutable std::map<std::pair<double, double>, double> quantiles_;
};

}  // namespace tracelet::analysis
