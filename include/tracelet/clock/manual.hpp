#pragma once

#include <tracelet/clock/concept.hpp>
#include <tracelet/platform/atomic.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace clock {

/// Nanoseconds that pass only when a test says so. There is one for the process.
class TRACELET_DETAIL_SHARED manual {
 public:
  static constexpr double ticks_per_second = 1e9;

  static std::uint64_t now() noexcept { return detail::platform::load_relaxed(ticks); }
  static void set(std::uint64_t ns) noexcept { detail::platform::store_relaxed(ticks, ns); }
  static void advance(std::uint64_t ns) noexcept { detail::platform::add_to(ticks, ns); }

 private:
  static inline constinit detail::platform::shared_u64 ticks = 0;
};

}  // namespace clock
}  // namespace TRACELET_ABI
}  // namespace tracelet
