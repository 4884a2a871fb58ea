#pragma once

#include <cstdint>
#include <tracelet/base/settings.hpp>

namespace tracelet {
inline namespace TRACELET_READING_ABI {

/// What a time counts from. `zero` is for the trace's own timestamps.
enum class time_anchor : std::uint8_t { first_event, zero, end };

/// A stretch of a trace. It includes `from_ns` but not `to_ns`.
struct time_window {
  std::int64_t from_ns = 0;
  std::int64_t to_ns = INT64_MAX;
  time_anchor from_anchor = time_anchor::first_event;
  time_anchor to_anchor = time_anchor::first_event;

  bool operator==(time_window const&) const = default;
};

}  // namespace TRACELET_READING_ABI
}  // namespace tracelet
