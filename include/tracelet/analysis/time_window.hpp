#pragma once

#include <algorithm>
#include <cstdint>
#include <tracelet/event/event_sink.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {

/// A stretch of a trace, in time since its first event. It includes `from_ns` but not `to_ns`.
struct time_window {
  std::int64_t from_ns = 0;
  std::int64_t to_ns = INT64_MAX;

  bool operator==(time_window const&) const = default;
};

namespace detail {

constexpr bool has_time(event const& e) noexcept {
  return e.kind != event_kind::thread_name && e.kind != event_kind::process_name &&
         e.kind != event_kind::tensor_data;
}

/// Whether a span or, with no duration, a moment lies at least partly in the window.
constexpr bool touches(time_window window, std::int64_t start_ns,
                       std::int64_t duration_ns) noexcept {
  return start_ns < window.to_ns &&
         (start_ns >= window.from_ns || start_ns + duration_ns > window.from_ns);
}

/// Finds the time of a trace's first event, which may be anywhere in the file.
class origin_finder : public event_sink {
 public:
  void write(event const& e) override {
    if (has_time(e)) origin_ns_ = std::min(origin_ns_, e.time_ns);
  }
  std::int64_t origin_ns() const noexcept { return origin_ns_ == INT64_MAX ? 0 : origin_ns_; }

 private:
  std::int64_t origin_ns_ = INT64_MAX;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
