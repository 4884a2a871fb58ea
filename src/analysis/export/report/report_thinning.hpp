#pragma once

#include <array>
#include <cmath>
#include <numbers>
#include <tuple>

#include "analysis/base/best_items.hpp"
#include "analysis/model/counter_table.hpp"
#include "analysis/queries/duration_list.hpp"

// How a report makes any amount of data small.
namespace tracelet::analysis {

/// The `most` heaviest of the positions below `size`, heaviest first. Of equals, the earlier wins.
template <std::invocable<std::size_t> Weight>
std::vector<std::size_t> heaviest(std::size_t size, std::size_t most, Weight weight) {
  struct rank {
    bool operator<(rank const& other) const {
      return std::tie(other.weight, at) < std::tie(weight, other.at);
    }

    std::invoke_result_t<Weight, std::size_t> weight;
    std::size_t at;
  };
  best_items<rank, std::size_t> best(most);
  for (std::size_t at = 0; at < size; ++at) best.offer({weight(at), at}, [at] { return at; });
  return best.sorted();
}

/// Bins of equal width on a scale of log(1 + ns), which has room for durations of 0.
struct duration_bins {
  static constexpr std::size_t count = 32;

  /// They cover at least a factor of two, so that steady calls look steady.
  duration_bins(std::int64_t least_ns, std::int64_t most_ns) noexcept {
    double const least = std::log1p(least_ns), most = std::log1p(most_ns);
    double const width = std::max(most - least, std::numbers::ln2);
    from = std::max(0.0, (least + most - width) / 2);
    to = from + width;
  }

  std::vector<std::uint64_t> fill(duration_list const& durations) const {
    std::array<double, count - 1> ends{};
    for (std::size_t at = 0; at < ends.size(); ++at)
      ends[at] = std::expm1(std::lerp(from, to, static_cast<double>(at + 1) / count));
    std::vector<std::uint64_t> counts(count);
    durations.for_each([&](std::int64_t ns) {
      // A search without branches, which could not be predicted.
      std::size_t bin = 0;
      for (std::size_t step = count / 2; step != 0; step /= 2)
        bin += ends[bin + step - 1] <= static_cast<double>(ns) ? step : 0;
      ++counts[bin];
    });
    return counts;
  }

  double from, to;
};

/// At most about `3 * slices` of the samples, which are in order of time. Each slice of time keeps
/// its lowest, its highest and its last, so no spike is lost and a level holds as long as it did.
inline std::vector<counter_sample> thin_samples(std::span<counter_sample const> samples,
                                                std::size_t slices) {
  if (samples.size() <= 3 * slices) return {samples.begin(), samples.end()};
  std::int64_t const from_ns = samples.front().time_ns;
  std::int64_t const slice_ns =
      (samples.back().time_ns - from_ns) / static_cast<std::int64_t>(slices) + 1;
  auto const slice_of = [&](counter_sample const& s) { return (s.time_ns - from_ns) / slice_ns; };

  std::vector<counter_sample> kept = {samples.front()};
  for (auto first = samples.begin() + 1; first != samples.end();) {
    auto const last = std::partition_point(first, samples.end(), [&](counter_sample const& s) {
      return slice_of(s) == slice_of(*first);
    });
    auto const [lowest, highest] = std::minmax_element(
        first, last, [](counter_sample a, counter_sample b) { return a.value < b.value; });
    for (; first != last; ++first) {
      if (first == lowest || first == highest || first + 1 == last) kept.push_back(*first);
    }
  }
  return kept;
}

}  // namespace tracelet::analysis
