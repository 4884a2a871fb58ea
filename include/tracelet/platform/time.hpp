#pragma once

#include <cstdint>
#include <tracelet/platform/system.hpp>

#if TRACELET_DETAIL_POSIX
#include <ctime>
#else
#include <chrono>
#endif

// Which counter the CPU has. ARM64EC passes for x86-64, but would only emulate that one's.
#if TRACELET_DETAIL_PORTABLE || !(defined(__GNUC__) || defined(_MSC_VER))
#define TRACELET_DETAIL_TSC 0
#define TRACELET_DETAIL_CNTVCT 0
#elif (defined(__x86_64__) || defined(_M_X64)) && !defined(_M_ARM64EC)
#define TRACELET_DETAIL_TSC 1
#define TRACELET_DETAIL_CNTVCT 0
#elif defined(__aarch64__) || defined(_M_ARM64)
#define TRACELET_DETAIL_TSC 0
#define TRACELET_DETAIL_CNTVCT 1
#else
#define TRACELET_DETAIL_TSC 0
#define TRACELET_DETAIL_CNTVCT 0
#endif

#if (TRACELET_DETAIL_TSC || TRACELET_DETAIL_CNTVCT) && !defined(__GNUC__)
#include <intrin.h>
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
#if defined(__APPLE__)
// There CLOCK_MONOTONIC counts whole microseconds.
inline std::uint64_t steady_ns() noexcept { return read_clock(CLOCK_UPTIME_RAW); }
inline std::uint64_t uptime_ns() noexcept { return read_clock(CLOCK_MONOTONIC_RAW); }
#else
inline std::uint64_t steady_ns() noexcept { return read_clock(CLOCK_MONOTONIC); }
/// Unlike the steady clock, this goes on while the system is suspended.
inline std::uint64_t uptime_ns() noexcept { return read_clock(CLOCK_BOOTTIME); }
#endif
inline std::uint64_t wall_ns() noexcept { return read_clock(CLOCK_REALTIME); }

#else

template <class Clock>
std::uint64_t read_clock() noexcept {
  return static_cast<std::uint64_t>(
      std::chrono::duration_cast<std::chrono::nanoseconds>(Clock::now().time_since_epoch())
          .count());
}
inline std::uint64_t steady_ns() noexcept { return read_clock<std::chrono::steady_clock>(); }
inline std::uint64_t uptime_ns() noexcept { return steady_ns(); }
inline std::uint64_t wall_ns() noexcept { return read_clock<std::chrono::system_clock>(); }

#endif

/// A clock's reading as records hold it. The top bit of `high` is clear.
struct split_ticks {
  std::uint32_t low, high;
};

TRACELET_DETAIL_INLINE split_ticks split(std::uint64_t ticks) noexcept {
  return {static_cast<std::uint32_t>(ticks), static_cast<std::uint32_t>(ticks >> 32U) & 0x7FFFFFFF};
}

inline constexpr bool has_counter = TRACELET_DETAIL_TSC + TRACELET_DETAIL_CNTVCT != 0;

// Neither counter read waits for earlier instructions: a fence would double the cost of a span to
// gain a few nanoseconds of precision.
#if TRACELET_DETAIL_TSC

inline constexpr char counter_name[] = "tsc";

#if defined(__GNUC__)
/// The instruction's own halves. `counter_is_reliable` has checked the top bit.
TRACELET_DETAIL_INLINE split_ticks split_counter() noexcept {
  split_ticks ticks;
  asm volatile("rdtsc" : "=a"(ticks.low), "=d"(ticks.high));
  return ticks;
}
TRACELET_DETAIL_INLINE std::uint64_t counter() noexcept { return __builtin_ia32_rdtsc(); }
#else
TRACELET_DETAIL_INLINE std::uint64_t counter() noexcept { return __rdtsc(); }
TRACELET_DETAIL_INLINE split_ticks split_counter() noexcept { return split(counter()); }
#endif

#elif TRACELET_DETAIL_CNTVCT

inline constexpr char counter_name[] = "cntvct";

TRACELET_DETAIL_INLINE std::uint64_t counter() noexcept {
#if defined(__GNUC__)
  std::uint64_t ticks;
  asm volatile("mrs %0, cntvct_el0" : "=r"(ticks));
  return ticks;
#else
  constexpr int cntvct_el0 = 0x5F02;  // ARM64_SYSREG(3, 3, 14, 0, 2), which needs <windows.h>
  return static_cast<std::uint64_t>(_ReadStatusReg(cntvct_el0));
#endif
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
