#pragma once

#include <fmt/core.h>

#include <tracelet/analysis/time_window.hpp>

#include "analysis/base/library.hpp"

namespace tracelet::analysis {

constexpr bool has_time(event const& e) noexcept {
  return e.kind != event_kind::thread_name && e.kind != event_kind::process_name &&
         e.kind != event_kind::tensor_data;
}

constexpr bool is_span(event const& e) noexcept {
  return e.kind == event_kind::span || e.kind == event_kind::async_span;
}

/// As the command takes a time of the trace's own, such as "@9.26s".
inline std::string timestamp_text(std::int64_t time_ns) {
  constexpr std::uint64_t second = 1'000'000'000;
  auto const bits = static_cast<std::uint64_t>(time_ns);
  std::uint64_t const size = time_ns < 0 ? 0 - bits : bits;
  std::string fraction = fmt::format(".{:09}", size % second);
  fraction.erase(fraction.find_last_not_of(".0") + 1);
  return fmt::format("@{}{}{}s", time_ns < 0 ? "-" : "", size / second, fraction);
}

/// A stretch of a trace, in its own timestamps. It includes `from_ns` but not `to_ns`.
struct time_range {
  /// Whether a span or, with no duration, a moment lies at least partly within.
  constexpr bool touches(std::int64_t start_ns, std::int64_t end_ns) const noexcept {
    return start_ns < to_ns && (start_ns >= from_ns || end_ns > from_ns);
  }

  std::int64_t from_ns = INT64_MIN, to_ns = INT64_MAX;
};

}  // namespace tracelet::analysis
