#pragma once

#include <unordered_map>

#include "analysis/queries/slowest/critical_path.hpp"

namespace tracelet::analysis {

/// The times of some steps, added up by path.
class path_times {
 public:
  void add(path_step const& step) {
    times_[step.path] += static_cast<double>(step.span.duration_ns());
  }

  double at(std::uint32_t path) const {
    auto const found = times_.find(path);
    return found != times_.end() ? found->second : 0;
  }

  /// The deepest path that, with each above it, has more than `least` of some measure.
  std::uint32_t deepest(path_numbers const& paths, double least,
                        std::invocable<std::uint32_t> auto measure) const {
    std::map<std::uint32_t, std::pair<double, std::uint32_t>> best_child;
    for (auto const& [path, time_ns] : times_) {
      double const amount = path != 0 && time_ns > least ? measure(path) : 0;
      if (amount <= least) continue;
      auto& best = best_child[paths.parent(path)];
      best = std::max(best, std::pair(amount, path));
    }
    std::uint32_t path = 0;
    while (best_child.contains(path)) path = best_child[path].second;
    return path;
  }

 private:
  std::unordered_map<std::uint32_t, double> times_;
};

}  // namespace tracelet::analysis
