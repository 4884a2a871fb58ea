#pragma once

#include "analysis/base/forwarding_sink.hpp"
#include "analysis/base/times.hpp"

namespace tracelet::analysis {

/// A time in which a program was stopped, since the Unix epoch.
struct pause {
  std::int64_t from_ns, to_ns;
};

/// Gives a trace the times that it would have had without some pauses, which are in order.
class pause_remover final : public forwarding_sink {
 public:
  /// `has_run_on` is set if something happened well within a pause.
  pause_remover(event_sink& next, std::vector<pause> pauses, bool& has_run_on)
      : forwarding_sink(next), pauses_(std::move(pauses)), has_run_on_(&has_run_on) {}

  void start(trace_info const& info) override {
    before_ns_ = {0};
    for (pause& each : pauses_) {
      // Those before the trace's time 0 must not make its times negative.
      each = {std::max<std::int64_t>(each.from_ns - info.base_time_ns, 0),
              std::max<std::int64_t>(each.to_ns - info.base_time_ns, 0)};
      before_ns_.push_back(before_ns_.back() + each.to_ns - each.from_ns);
    }
    forwarding_sink::start(info);
  }

  void write(event const& e) override {
    if (!has_time(e)) return forwarding_sink::write(e);
    event moved = e;
    moved.time_ns = without_pauses(e.time_ns);
    if (is_span(e)) moved.duration_ns = without_pauses(e.time_ns + e.duration_ns) - moved.time_ns;
    forwarding_sink::write(moved);
  }

 private:
  std::int64_t without_pauses(std::int64_t time_ns) {
    constexpr std::int64_t slack_ns = 1'500'000;  // for a signal's way, and for the clocks
    auto const next = std::ranges::upper_bound(pauses_, time_ns, {}, &pause::to_ns);
    std::int64_t const earlier_ns = before_ns_[static_cast<std::size_t>(next - pauses_.begin())];
    if (next == pauses_.end() || time_ns <= next->from_ns) return time_ns - earlier_ns;
    if (time_ns > next->from_ns + slack_ns && time_ns < next->to_ns - slack_ns) *has_run_on_ = true;
    return next->from_ns - earlier_ns;
  }

  std::vector<pause> pauses_;
  std::vector<std::int64_t> before_ns_;  // the length of the pauses before each, and of all
  bool* has_run_on_;
};

}  // namespace tracelet::analysis
