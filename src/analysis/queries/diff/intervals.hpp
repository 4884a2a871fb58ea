#pragma once

#include <map>

#include "analysis/queries/diff/trimmed_sample.hpp"

// The statistics of a comparison, on logarithms of times. docs/diff.md gives the method.
namespace tracelet::analysis {

/// A change, which the truth is within `margin` of.
struct interval {
  static constexpr double rounding = 1e-9;

  double low() const noexcept { return change - margin - rounding; }
  double high() const noexcept { return change + margin; }
  bool is_sure() const noexcept { return low() > 0 || high() < -rounding; }
  bool holds(double other) const noexcept { return other >= low() && other <= high() + rounding; }

  double change, margin;
  double error = 0;  // the standard one, or 0 if that is unknown
};

/// A variance that is itself an estimate.
struct scatter {
  double variance = 0;
  double freedom = 0;  // its degrees
};

/// 0 of none.
double mean_of(std::span<double const> values);

/// One name's cost in each run.
struct run_values {
  double change() const { return mean_of(next) - mean_of(base); }
  std::size_t runs() const noexcept { return std::min(base.size(), next.size()); }

  std::vector<double> base, next;
  bool is_paired = false;
};

/// The margin where the runs are too few to show a name's noise. It is wider if several names'
/// `changes` are large.
double beyond_any_noise(std::vector<double> changes);

/// Makes intervals that each miss the truth with a probability of `risk` at most.
class interval_maker {
 public:
  interval_maker(double risk, double blind_margin) noexcept
      : risk_(risk), blind_margin_(blind_margin) {}

  interval of(run_values values, double share_of_risk = 1) const;

  /// Of a sum of independent errors, by Welch and Satterthwaite.
  double margin_of_sum(std::span<scatter const> parts) const;

  /// How many runs a side would shrink the margin of `found` to `wanted`, if their noise stays as
  /// it is. Nothing past `most`.
  std::optional<std::size_t> runs_for(run_values const& values, interval found, double wanted,
                                      std::size_t most) const;

 private:
  interval of_pairs(trimmed_sample const& changes, double share_of_risk) const;
  interval of_sides(trimmed_sample const& base, trimmed_sample const& next,
                    double share_of_risk) const;
  double quantile(double freedom, double share_of_risk) const;

  double risk_, blind_margin_;
  mutable std::map<std::pair<double, double>, double> quantiles_;
};

}  // namespace tracelet::analysis
