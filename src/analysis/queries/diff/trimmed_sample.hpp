#pragma once

#include "analysis/base/library.hpp"

namespace tracelet::analysis {

/// A sample without its lowest and its highest fifth, as in Yuen's test. Outliers do not move its
/// mean, and unlike a median it does not jump from one tick of a coarse clock to the next.
struct trimmed_sample {
  /// `sorted` is not empty.
  template <class Number>
  explicit trimmed_sample(std::vector<Number> const& sorted) {
    std::size_t const first = sorted.size() / 5, last = sorted.size() - 1 - first;
    auto const clamped = [&](std::size_t at) {
      return static_cast<double>(sorted[std::clamp(at, first, last)]);
    };
    double sum = 0, clamped_sum = 0;
    for (std::size_t at = first; at <= last; ++at) sum += clamped(at);
    for (std::size_t at = 0; at < sorted.size(); ++at) clamped_sum += clamped(at);
    kept = static_cast<double>(last - first + 1);
    mean = sum / kept;
    double const clamped_mean = clamped_sum / static_cast<double>(sorted.size());
    for (std::size_t at = 0; at < sorted.size(); ++at) {
      squares += (clamped(at) - clamped_mean) * (clamped(at) - clamped_mean);
    }
  }

  double mean = 0;
  double kept = 0;     // how many values the mean is of
  double squares = 0;  // the sum of squared deviations, with the trimmed values moved to the edges
};

}  // namespace tracelet::analysis
