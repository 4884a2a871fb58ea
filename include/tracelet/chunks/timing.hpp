#pragma once

#include <bit>
#include <cstdint>
#include <tracelet/platform/atomic.hpp>
#include <tracelet/platform/time.hpp>
#include <tracelet/record/blueprint.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// Ties a clock to nanoseconds, by pairs of readings of it and of the steady clock. The pairs are
/// as far apart as the events between them.
class timing {
 public:
  TRACELET_DETAIL_INLINE explicit timing(clock_spec const& clock) noexcept
      : clock_(&clock), made_{clock.now(), platform::steady_ns(), 0} {}

  std::uint64_t now() const noexcept { return clock_->now(); }

  /// Makes this moment the trace's start.
  TRACELET_DETAIL_COLD void start(trace_root& root) noexcept {
    last_ = read_pair();
    root.base_time_ns = static_cast<std::int64_t>(platform::wall_ns());
    root.origin_ticks = last_.ticks;
    measure_clock(root);
    calibrate(root);
  }

  /// Right after `start`: moves the start back to the tracer's first use, or to `ticks`.
  TRACELET_DETAIL_INLINE void backdate(trace_root& root, std::uint64_t ticks) const noexcept {
    std::uint64_t const earlier =
        static_cast<std::int64_t>(made_.ticks - ticks) > 0 ? made_.ticks - ticks : 0;
    root.origin_ticks = made_.ticks - earlier;
    root.base_time_ns -= static_cast<std::int64_t>(last_.ns - made_.ns) +
                         static_cast<std::int64_t>(static_cast<double>(earlier) / ticks_per_ns());
  }

  /// It needs no lock, and is good for the time since the tracer's first use.
  double ticks_per_ns() const noexcept {
    if (clock_->ticks_per_second > 0) return clock_->ticks_per_second / 1e9;
    return static_cast<double>(now() - made_.ticks + 1) /
           static_cast<double>(platform::steady_ns() - made_.ns + 1);
  }

  TRACELET_DETAIL_COLD void calibrate(trace_root& root) noexcept {
    double ns_per_tick = 1;
    if (clock_->ticks_per_second > 0) {
      ns_per_tick = 1e9 / clock_->ticks_per_second;
    } else if (measure_rate(); static_cast<std::int64_t>(ticks_) > 0) {
      ns_per_tick = static_cast<double>(ns_) / static_cast<double>(ticks_);
    }
    // One store, so that a mapped file never holds half of it.
    platform::store_relaxed(root.ns_per_tick, std::bit_cast<std::uint64_t>(ns_per_tick));
    root.clock_resolution_ns = static_cast<double>(resolution_ticks_) * ns_per_tick;
  }

 private:
  struct pair {
    std::uint64_t ticks, ns;
    std::uint64_t asleep_ns;  // for how long the system has been suspended
  };

  /// The steady clock stands still in a suspend, and a counter may do anything. So such a stretch
  /// is left out, and if little is left, the rate is measured now.
  TRACELET_DETAIL_COLD void measure_rate() noexcept {
    constexpr std::uint64_t millisecond = 1'000'000;
    pair latest = read_pair();
    if (static_cast<std::int64_t>(latest.asleep_ns - last_.asleep_ns) > std::int64_t{millisecond}) {
      last_ = latest;
      while (ns_ + (latest.ns - last_.ns) < 5 * millisecond) latest = read_pair();
    }
    ticks_ += latest.ticks - last_.ticks;
    ns_ += latest.ns - last_.ns;
    last_ = latest;
  }

  /// The tightest of a few, in case the thread was interrupted.
  TRACELET_DETAIL_COLD pair read_pair() const noexcept {
    pair best{};
    std::uint64_t least = UINT64_MAX;
    for (int tries = 0; tries < 3; ++tries) {
      std::uint64_t const before = platform::steady_ns();
      std::uint64_t const ticks = now();
      std::uint64_t const asleep = platform::uptime_ns() - before;
      std::uint64_t const width = platform::steady_ns() - before;
      if (width < least) best = {ticks, before + (least = width) / 2, asleep};
    }
    return best;
  }

  /// The resolution is the least step seen, so it is never below the cost of a reading.
  TRACELET_DETAIL_COLD void measure_clock(trace_root& root) noexcept {
    constexpr int readings = 64;
    std::uint64_t least_ns = UINT64_MAX;
    for (int round = 0; round < 3; ++round) {
      std::uint64_t const start = platform::steady_ns();
      std::uint64_t last = now();
      for (int i = 1; i < readings; ++i) {
        std::uint64_t const step = now() - last;
        if (step != 0 && (resolution_ticks_ == 0 || step < resolution_ticks_)) {
          resolution_ticks_ = step;
        }
        last += step;
      }
      std::uint64_t const elapsed = platform::steady_ns() - start;
      least_ns = elapsed < least_ns ? elapsed : least_ns;
    }
    root.clock_cost_ns = static_cast<double>(least_ns) / readings;
  }

  clock_spec const* clock_;
  pair const made_;
  pair last_{};
  std::uint64_t ticks_ = 0, ns_ = 0;  // of the same stretches
  std::uint64_t resolution_ticks_ = 0;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
