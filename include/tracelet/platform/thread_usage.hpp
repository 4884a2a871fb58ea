#pragma once

#include <cstdint>
#include <tracelet/platform/time.hpp>

#if TRACELET_DETAIL_LINUX
#include <sys/resource.h>
#endif

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail::platform {

/// Windows has a thread's CPU time only to its timer's 16 ms, which is of no use for a span.
inline constexpr bool has_thread_cpu_time = TRACELET_DETAIL_POSIX != 0;

/// Not from `getrusage`, whose times move only at the scheduler's tick. 0 if it is not known.
inline std::uint64_t thread_cpu_ns() noexcept {
#if TRACELET_DETAIL_POSIX
  return read_clock(CLOCK_THREAD_CPUTIME_ID);
#else
  return 0;
#endif
}

/// Fills in this thread's `faults`, `waits` and `preemptions` so far. False if they are not known.
bool read_thread_counts([[maybe_unused]] auto& into) noexcept {
#if TRACELET_DETAIL_LINUX
  rusage used{};
  if (::getrusage(RUSAGE_THREAD, &used) != 0) return false;
  into.faults = static_cast<std::uint32_t>(used.ru_minflt + used.ru_majflt);
  into.waits = static_cast<std::uint32_t>(used.ru_nvcsw);
  into.preemptions = static_cast<std::uint32_t>(used.ru_nivcsw);
  return true;
#else
  return false;
#endif
}

}  // namespace detail::platform
}  // namespace TRACELET_ABI
}  // namespace tracelet
