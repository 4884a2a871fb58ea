#pragma once

#include "analysis/base/times.hpp"

namespace tracelet::analysis {

/// Some ranges of time, which tell how much of any other they cover in logarithmic time.
class time_ranges {
 public:
  struct range {
    std::int64_t from_ns, to_ns;
    double before_ns = 0;  // covered by the earlier ones
  };

  /// In any order. Those that overlap become one.
  void add(std::int64_t from_ns, std::int64_t to_ns) { ranges_.push_back({from_ns, to_ns}); }

  void finish() {
    std::sort(ranges_.begin(), ranges_.end(),
              [](range const& a, range const& b) { return a.from_ns < b.from_ns; });
    std::vector<range> apart;
    for (range const& next : ranges_) {
      if (!apart.empty() && next.from_ns < apart.back().to_ns) {
        apart.back().to_ns = std::max(apart.back().to_ns, next.to_ns);
      } else {
        apart.push_back(
            {next.from_ns, next.to_ns, apart.empty() ? 0 : until(apart.back(), INT64_MAX)});
      }
    }
    ranges_ = std::move(apart);
  }

  // The rest is for after `finish`.

  bool empty() const noexcept { return ranges_.empty(); }

  std::span<range const> touching(std::int64_t from_ns, std::int64_t to_ns) const {
    auto const first = std::partition_point(ranges_.begin(), ranges_.end(),
                                            [=](range const& r) { return r.to_ns <= from_ns; });
    return {first, std::partition_point(first, ranges_.end(),
                                        [=](range const& r) { return r.from_ns < to_ns; })};
  }

  double covered_ns(std::int64_t from_ns, std::int64_t to_ns) const {
    std::span<range const> const some = touching(from_ns, to_ns);
    return some.empty() ? 0 : until(some.back(), to_ns) - until(some.front(), from_ns);
  }

 private:
  static double until(range const& r, std::int64_t time_ns) noexcept {
    return r.before_ns + static_cast<double>(std::clamp(time_ns, r.from_ns, r.to_ns) - r.from_ns);
  }

  std::vector<range> ranges_;
};

}  // namespace tracelet::analysis
