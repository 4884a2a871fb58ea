#pragma once

#include "analysis/queries/diff/diff_side.hpp"
#include "analysis/queries/diff/intervals.hpp"

namespace tracelet::analysis {

/// Some figure in each run of both sides.
struct run_series {
  run_series& operator+=(run_series const& other);

  double base_mean() const { return mean_of(base); }
  double next_mean() const { return mean_of(next); }
  double growth() const { return next_mean() - base_mean(); }

  /// Both noise and change tend to be shares of a time. A run without any counts as a hundredth.
  run_values logarithms(bool is_paired) const;

  std::vector<double> base, next;
};

/// Gives what names cost in each run, as if all runs were as long as the base's.
class run_costs {
 public:
  using key = diff_side::key;
  using figure = std::function<double(diff_side::name_in_run const&)>;

  /// Only the counts of the names that `matter` tell how long a run is.
  run_costs(diff_side const& base, diff_side const& next, std::span<key const> matter);

  /// A name's calls may be in proportion to its run, or constant as a setup's are, or in between.
  /// One that `holds_loop` grows with the run even though its count does not.
  run_series of(key const& name, figure const& value, bool holds_loop = false) const;
  run_series outside(span_place place) const;

  /// How many times as long the new runs are.
  double length_ratio() const { return lengths_.next_mean() / lengths_.base_mean(); }

 private:
  run_series unscaled(key const& name, figure const& value) const;

  diff_side const *base_, *next_;
  run_series lengths_;
};

}  // namespace tracelet::analysis
