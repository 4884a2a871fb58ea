#pragma once

#include <cmath>
#include "analysis/base/forwarding_sink.hpp"

namespace tracelet::analysis {

// Chrome's "tts" and "tdur": the thread's CPU clock at an event's start, and how far it ran during
// a span. They travel as the last arguments, in microseconds.
inline constexpr std::string_view thread_start_key = "tracelet.tts",
                                  thread_length_key = "tracelet.tdur";
/// Of a separate end.
inline constexpr std::string_view thread_end_key = "tracelet.tts_end";

/// Takes spans that were paired, and turns the clock at the end into a length.
class thread_time_joiner final : public forwarding_sink {
 public:
  using forwarding_sink::forwarding_sink;

  void write(event const& e) override {
    field const* const end = e.find(thread_end_key);
    if (end == nullptr || !end->is_number()) return forwarding_sink::write(e);
    field const* const start = e.find(thread_start_key);
    args_.assign(e.args.begin(), e.args.end());
    auto const place = args_.begin() + (end - e.args.data());
    if (start != nullptr && start->is_number()) {
      *place = real_field(thread_length_key,
                          std::round(1000 * (end->as_real() - start->as_real())) / 1000);
    } else {
      args_.erase(place);
    }
    event joined = e;
    joined.args = args_;
    forwarding_sink::write(joined);
  }

 private:
  std::vector<field> args_;
};

}  // namespace tracelet::analysis
