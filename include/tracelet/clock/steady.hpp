#pragma once

#include <tracelet/clock/concept.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace clock {

/// The system's monotonic clock.
struct steady {
  static constexpr double ticks_per_second = 1e9;
  static std::uint64_t now() noexcept { return detail::platform::steady_ns(); }
};

}  // namespace clock
}  // namespace TRACELET_ABI
}  // namespace tracelet
