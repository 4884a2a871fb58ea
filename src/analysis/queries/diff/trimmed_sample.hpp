#pragma once

#include "analysis/base/library.hpp"

namespace tracelet::analysis {

/// A sample without its lowest and its highest values, as in Yuen's test. Outliers do not move its
/// mean, and unlike a median it does not jump from one tick of a coarse clock to the next.
struct trimmed_sample {
  /// It leaves out `low` and `high` values at the ends of `sorted`, and must keep at least one.
  template <class Number>
  trimmed_sample(std::vector<Number> const& sorted, std::size_t low, std::size_t high) {
    std::size_t const last = sorted.size() - 1 - high;
    auto const clamped = [&](std::size_t at) {
      return static_cast<double>(sorted[std::clamp(at, low, last)]);
    };
    double sum = 0, clamped_sum = 0;
    for (std::size_t at = low; at <= last; ++at) sum += clamped(at);
    for (std::size_t at = 0; at < sorted.size(); ++at) clamped_sum += clamped(at);
    kept = static_cast<double>(last - low + 1);
    mean = sum / kept;
    double const clamped_mean = clamped_sum / static_cast<double>(sorted.size());
    for (std::size_t at = 0; at < sorted.size(); ++at) {
      squares += (clamped(at) - clamped_mean) * (clamped(at) - clamped_mean);
    }
  }

  /// 0 if only one value is kept.
  double variance_of_mean() const noexcept { return kept > 1 ? squares / (kept * (kept - 1)) : 0; }

  double mean = 0;
  double kept = 0;     // how many values the mean is of
  double squares = 0;  // the sum of squared deviations, with the trimmed values moved to the edges
};

}  // namespace tracelet::analysis
