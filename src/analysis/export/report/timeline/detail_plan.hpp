#pragma once

#include <array>
#include <bit>

#include "analysis/base/times.hpp"

namespace tracelet::analysis {

/// Shares out a timeline's room. It cuts time into stretches and gives each a grain, below which
/// spans are merged: first a coarse one for the whole run, then finer ones where they are wanted.
class detail_plan {
 public:
  struct stretch {
    time_range time;
    std::int64_t grain_ns = 0;  // 0 merges nothing
  };

  /// The most wanted come first.
  explicit detail_plan(std::vector<time_range> wanted) : wanted_(std::move(wanted)) {
    std::vector<std::int64_t> edges = {INT64_MIN, INT64_MAX};
    for (time_range const time : wanted_) edges.insert(edges.end(), {time.from_ns, time.to_ns});
    std::ranges::sort(edges);
    edges.erase(std::unique(edges.begin(), edges.end()), edges.end());
    for (std::size_t at = 1; at < edges.size(); ++at)
      stretches_.push_back({{edges[at - 1], edges[at]}});
    tallies_.resize(stretches_.size());
  }

  /// Announces an item that ends `advance_ns` after the one before it in its row.
  void count(std::int64_t time_ns, std::int64_t advance_ns) {
    auto const size =
        static_cast<std::size_t>(std::bit_width(static_cast<std::uint64_t>(advance_ns)));
    tally& own = tallies_[stretch_at(time_ns)][size];
    ++own.items;
    own.advance_ns += static_cast<double>(advance_ns);
  }

  /// Sets the grains for about `most` items. A quarter is for the whole run. Each wanted stretch
  /// then gets full detail if that fits, or else a third of what is left. The whole run gets the
  /// rest.
  void choose(double most) {
    std::vector<by_power<double>> items(stretches_.size());
    std::ranges::transform(tallies_, items.begin(), items_by_grain);
    std::vector<std::size_t> powers(stretches_.size(), coarsest);
    double left = most;
    auto const refine = [&](time_range time, double allowed) {
      std::size_t const first = stretch_at(time.from_ns), last = stretch_at(time.to_ns - 1);
      auto const cost = [&](std::size_t power) {
        double sum = 0;
        for (std::size_t at = first; at <= last; ++at)
          sum += items[at][std::min(power, powers[at])] - items[at][powers[at]];
        return sum;
      };
      std::size_t power = cost(0) <= left ? 0 : coarsest;
      while (power != 0 && cost(power - 1) <= allowed) --power;
      left -= cost(power);
      for (std::size_t at = first; at <= last; ++at) powers[at] = std::min(power, powers[at]);
    };
    refine({}, most / 4);
    for (time_range const time : wanted_) refine(time, left / 3);
    refine({}, left);
    for (std::size_t at = 0; at < powers.size(); ++at)
      stretches_[at].grain_ns = powers[at] != 0 ? std::int64_t{1} << powers[at] : 0;
  }

  std::vector<stretch> const& stretches() const noexcept { return stretches_; }

  /// The finest of the stretches that a span touches.
  std::int64_t grain_during(std::int64_t start_ns, std::int64_t end_ns) const {
    std::size_t at = stretch_at(start_ns);
    std::int64_t grain_ns = stretches_[at].grain_ns;
    while (stretches_[at].time.to_ns < end_ns)
      grain_ns = std::min(grain_ns, stretches_[++at].grain_ns);
    return grain_ns;
  }

 private:
  static constexpr std::size_t coarsest = 62;

  template <class T>
  using by_power = std::array<T, 64>;

  struct tally {
    double items = 0, advance_ns = 0;
  };

  /// A row has one item for each grain of time in which its spans are shorter than that.
  static by_power<double> items_by_grain(by_power<tally> const& sizes) {
    by_power<double> items{};
    for (std::size_t power = 0; power <= coarsest; ++power) {
      auto const grain_ns = static_cast<double>(std::int64_t{1} << power);
      for (std::size_t size = 0; size < sizes.size(); ++size)
        items[power] +=
            power == 0 || size > power ? sizes[size].items : sizes[size].advance_ns / grain_ns;
    }
    return items;
  }

  std::size_t stretch_at(std::int64_t time_ns) const {
    time_range const last = stretches_[last_].time;
    if (time_ns >= last.from_ns && time_ns < last.to_ns) return last_;
    auto const later = std::ranges::partition_point(
        stretches_, [=](stretch const& s) { return s.time.from_ns <= time_ns; });
    return last_ = static_cast<std::size_t>(later - stretches_.begin()) - 1;
  }

  std::vector<time_range> wanted_;
  std::vector<stretch> stretches_;
  std::vector<by_power<tally>> tallies_;  // for each stretch, by the bits of the advance
  mutable std::size_t last_ = 0;
};

}  // namespace tracelet::analysis
