#pragma once

#include <cstdint>
#include <tracelet/platform/system.hpp>

#if TRACELET_DETAIL_POSIX
#include <ctime>
#else
#include <chrono>
#endif

#if defined(__GNUC__) && (defined(__x86_64__) || defined(__aarch64__)) && !TRACELET_DETAIL_PORTABLE
#define TRACELET_DETAIL_COUNTER 1
#else
#define TRACELET_DETAIL_COUNTER 0
#endif

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail::platform {

#if TRACELET_DETAIL_POSIX

inline std::uint64_t read_clock(clockid_t clock) noexcept {
  timespec now{};
  ::clock_gettime(clock, &now);
  return static_cast<std::uint64_t>(now.tv_sec) * 1'000'000'000 +
         static_cast<std::uint64_t>(now.tv_nsec);
}
inline std::uint64_t steady_ns() noexcept { return read_clock(CLOCK_MONOTONIC); }
inline std::uint64_t wall_ns() noexcept { return read_clock(CLOCK_REALTIME); }

#else

template <class Clock>
std::uint64_t read_clock() noexcept {
  return static_cast<std::uint64_t>(
      std::chrono::duration_cast<std::chrono::nanoseconds>(Clock::now().time_since_epoch())
          .count());
}
inline std::uint64_t steady_ns() noexcept { return read_clock<std::chrono::steady_clock>(); }
inline std::uint64_t wall_ns() noexcept { return read_clock<std::chrono::system_clock>(); }

#endif

/// A clock's reading as records hold it. The top bit of `high` is clear.
struct split_ticks {
  std::uint32_t low, high;
};

TRACELET_DETAIL_INLINE split_ticks split(std::uint64_t ticks) noexcept {
  return {static_cast<std::uint32_t>(ticks), static_cast<std::uint32_t>(ticks >> 32U) & 0x7FFFFFFF};
}

inline constexpr bool has_counter = TRACELET_DETAIL_COUNTER;

// Neither counter read waits for earlier instructions: a fence would double the cost of a span to
// gain a few nanoseconds of precision.
#if TRACELET_DETAIL_COUNTER && defined(__x86_64__)

inline constexpr char counter_name[] = "tsc";

/// The instruction's own halves. `counter_is_reliable` has checked the top bit.
TRACELET_DETAIL_INLINE split_ticks split_counter() noexcept {
  split_ticks ticks;
  asm volatile("rdtsc" : "=a"(ticks.low), "=d"(ticks.high));
  return ticks;
}
TRACELET_DETAIL_INLINE std::uint64_t counter() noexcept { return __builtin_ia32_rdtsc(); }

#elif TRACELET_DETAIL_COUNTER

inline constexpr char counter_name[] = "cntvct";

TRACELET_DETAIL_INLINE std::uint64_t counter() noexcept {
  std::uint64_t ticks;
  asm volatile("mrs %0, cntvct_el0" : "=r"(ticks));
  return ticks;
}
TRACELET_DETAIL_INLINE split_ticks split_counter() noexcept { return split(counter()); }

#else

inline constexpr char counter_name[] = "steady";

inline std::uint64_t counter() noexcept { return steady_ns(); }
inline split_ticks split_counter() noexcept { return split(counter()); }

#endif

}  // namespace detail::platform
}  // namespace TRACELET_ABI
}  // namespace tracelet
