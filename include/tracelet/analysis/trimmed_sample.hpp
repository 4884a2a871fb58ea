#pragma once

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <cstddef>
#include <optional>
#include <tracelet/base/settings.hpp>
#include <vector>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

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

/// The error of an estimate, as a sum of independent parts whose variances are estimates too.
class estimate_error {
 public:
  void add(double variance, double degrees_of_freedom) noexcept {
    known_ = true;
    variance_ += variance;
    doubt_ += variance * variance / degrees_of_freedom;
  }

  /// Half the width of an interval that misses the truth with probability `risk`. None without
  /// parts.
  std::optional<double> margin(double risk) const {
    if (!known_) return std::nullopt;
    if (doubt_ == 0) return 0;
    using in_double = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
    // Welch and Satterthwaite's degrees of freedom.
    boost::math::students_t_distribution<double, in_double> const t(variance_ * variance_ / doubt_);
    return quantile(complement(t, risk / 2)) * std::sqrt(variance_);
  }

 private:
  double variance_ = 0, doubt_ = 0;
  bool known_ = false;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
