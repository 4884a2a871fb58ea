#pragma once

#include <cmath>

#include "analysis/queries/diff/diff_side.hpp"

namespace tracelet::analysis {

/// How quick a name's calls were in a run's quietest moments. On a busy machine no run is quiet,
/// but each has some slices that are. A slice is held against the same slice of the other runs,
/// since calls may differ along a run, as attention does with its context.
class quiet_pace {
 public:
  using name_in_run = diff_side::name_in_run;

  /// Nothing unless each run has slices.
  static std::optional<quiet_pace> of(std::span<name_in_run const> base,
                                      std::span<name_in_run const> next, double grain_ns) {
    std::vector<name_in_run const*> runs;
    for (std::span<name_in_run const> const side : {base, next}) {
      for (name_in_run const& run : side) runs.push_back(&run);
    }
    if (std::ranges::any_of(runs, [](auto* run) { return run->slice_ns.empty(); }))
      return std::nullopt;
    quiet_pace pace(grain_ns);
    std::vector<double> times(runs.size());
    for (std::size_t slice = 0; slice < diff_side::slices; ++slice) {
      std::ranges::transform(runs, times.begin(),
                             [&](auto* run) { return pace.log_of(*run, slice); });
      auto const tenth = times.begin() + std::ssize(times) / 10;
      std::ranges::nth_element(times, tenth);
      pace.usual_[slice] = *tenth;
    }
    return pace;
  }

  /// As a multiple of the usual quiet time: the mean of the run's quickest quarter of slices, but
  /// for the very quickest.
  double operator()(name_in_run const& run) const {
    std::vector<double> ratios(diff_side::slices);
    for (std::size_t slice = 0; slice < ratios.size(); ++slice)
      ratios[slice] = log_of(run, slice) - usual_[slice];
    std::ranges::sort(ratios);
    return std::exp(trimmed_sample(ratios, ratios.size() / 32, ratios.size() / 4 * 3).mean);
  }

 private:
  explicit quiet_pace(double grain_ns) noexcept : grain_ns_(grain_ns) {}

  double log_of(name_in_run const& run, std::size_t slice) const {
    return std::log(std::max<double>(run.slice_ns[slice], grain_ns_));
  }

  double grain_ns_;
  std::array<double, diff_side::slices> usual_{};  // logarithms
};

}  // namespace tracelet::analysis
