#pragma once

#include <tracelet/clock/concept.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace clock {

/// The CPU's counter, on x86-64 and AArch64. On other CPUs, and where the kernel has found the
/// counter unreliable, a tracer reads the steady clock instead.
struct fast {
  TRACELET_DETAIL_INLINE static std::uint64_t now() noexcept { return detail::platform::counter(); }
  TRACELET_DETAIL_INLINE static detail::platform::split_ticks split_now() noexcept {
    return detail::platform::split_counter();
  }
};

}  // namespace clock
}  // namespace TRACELET_ABI
}  // namespace tracelet
