#pragma once

#include <tracelet/platform/thread_usage.hpp>
#include <tracelet/record/site.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

// The CPU's clock is read innermost, so that it leaves out the other call.

inline usage_reading start_usage() noexcept {
  usage_reading now{};
  now.has_counts = platform::read_thread_counts(now) ? 1 : 0;
  now.cpu_ns = platform::thread_cpu_ns();
  return now;
}

/// What was used since `start`. Nothing is known in a forked child, whose counts began again.
inline usage_reading usage_since(usage_reading start) noexcept {
  usage_reading now{};
  now.cpu_ns = platform::thread_cpu_ns();
  if (start.cpu_ns == 0 || now.cpu_ns < start.cpu_ns) return {};
  bool const has_counts = start.has_counts != 0 && platform::read_thread_counts(now);
  return {now.cpu_ns - start.cpu_ns, now.faults - start.faults, now.waits - start.waits,
          now.preemptions - start.preemptions, has_counts ? 1U : 0U};
}

template <class Site>
struct usage_meter {
  using writer = typename Site::writer;

  TRACELET_DETAIL_INLINE static void start(meter& into, claimed span) noexcept {
    if (span.block != nullptr) into = {&end, span.start, start_usage()};
  }

  TRACELET_DETAIL_NOINLINE static void end(thread_block* block, record span,
                                           usage_reading start) noexcept {
    if (platform::has_thread_cpu_time && writer::is_own(block)) {
      usage_reading const used = usage_since(start);
      if (used.has_counts != 0) {
        Site::template append<site_kind::note>(&span, arg<"cpu_ns">(used.cpu_ns),
                                               arg<"faults">(used.faults), arg<"waits">(used.waits),
                                               arg<"preemptions">(used.preemptions));
      } else if (used.cpu_ns != 0) {
        Site::template append<site_kind::note>(&span, arg<"cpu_ns">(used.cpu_ns));
      }
    }
    writer::end(block, span);
  }
};

}  // namespace detail

/// An argument of a span, which adds what its thread used while it was open: `cpu_ns`, page
/// `faults`, voluntary `waits` and `preemptions`. It costs four system calls.
TRACELET_DETAIL_INLINE constexpr detail::usage_request usage() noexcept { return {}; }

}  // namespace TRACELET_ABI
}  // namespace tracelet
