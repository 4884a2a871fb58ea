#pragma once

#include <map>

#include "analysis/model/trace_model.hpp"

namespace tracelet::analysis {

/// Recognizes calls in another reading of a running program. Their times differ a little, since the
/// clock's rate is measured anew.
class known_calls {
 public:
  struct call {
    call(trace_model const& model, model_span const& span)
        : thread(model.labels()[span.label].thread),
          name(model.labels().name(span.label)),
          start_ns(span.start_ns),
          end_ns(span.end_ns) {}

    std::uint64_t thread;
    std::string name;
    std::int64_t start_ns, end_ns;
  };

  void add(call const& one) { by_end_.emplace(one.end_ns, one); }

  /// Removes the nearest that may be this one. False if there is none.
  bool take(call const& one) {
    constexpr std::int64_t most_drift_ns = 1'000'000;
    auto best = by_end_.end();
    std::int64_t best_ns = 2 * most_drift_ns;
    for (auto at = by_end_.lower_bound(one.end_ns - most_drift_ns);
         at != by_end_.end() && at->first <= one.end_ns + most_drift_ns; ++at) {
      call const& known = at->second;
      std::int64_t const apart_ns =
          std::abs(known.start_ns - one.start_ns) + std::abs(known.end_ns - one.end_ns);
      // Both ends move alike, which tells a call from the next of its batch.
      std::int64_t const length_ns = one.end_ns - one.start_ns;
      if (std::abs(known.end_ns - known.start_ns - length_ns) > 100 + length_ns / 1000) continue;
      if (known.thread != one.thread || known.name != one.name || apart_ns >= best_ns) continue;
      best = at;
      best_ns = apart_ns;
    }
    if (best == by_end_.end()) return false;
    by_end_.erase(best);
    return true;
  }

  void forget_before(std::int64_t time_ns) {
    by_end_.erase(by_end_.begin(), by_end_.lower_bound(time_ns));
  }

 private:
  std::multimap<std::int64_t, call> by_end_;
};

}  // namespace tracelet::analysis
