#pragma once

#include <fmt/core.h>

#include "analysis/base/forwarding_sink.hpp"
#include "analysis/base/notes.hpp"
#include "analysis/base/times.hpp"

namespace tracelet::analysis {

/// Perfetto's format has no time below 0. This moves a trace that starts before, so that it starts
/// there.
class time_shift final : public forwarding_sink {
 public:
  /// With an `origin_ns` of 0 or more, it changes nothing.
  time_shift(event_sink& next, std::int64_t origin_ns)
      : forwarding_sink(next), shift_ns_(-std::min<std::int64_t>(origin_ns, 0)) {}

  void start(trace_info const& info) override { forwarding_sink::start(shifted(info)); }
  void flush(trace_info const& info) override { forwarding_sink::flush(shifted(info)); }
  void finish(trace_info const& info) override { forwarding_sink::finish(shifted(info)); }
  void write(event const& e) override {
    event moved = e;
    if (has_time(e)) moved.time_ns += shift_ns_;
    forwarding_sink::write(moved);
  }

  trace_notes notes() const {
    if (shift_ns_ == 0) return {};
    return {fmt::format("Perfetto's times cannot be negative, so all count from {}",
                        timestamp_text(-shift_ns_))};
  }

 private:
  trace_info shifted(trace_info info) const noexcept {
    if (info.base_time_ns > shift_ns_) info.base_time_ns -= shift_ns_;
    return info;
  }

  std::int64_t shift_ns_;
};

/// For a single pass that hopes for no such time.
class negative_time_guard final : public forwarding_sink {
 public:
  struct found {};
  using forwarding_sink::forwarding_sink;

  void write(event const& e) override {
    if (e.time_ns < 0 && has_time(e)) throw found();
    forwarding_sink::write(e);
  }
};

}  // namespace tracelet::analysis
