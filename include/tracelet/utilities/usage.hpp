#pragma once

#include <tracelet/platform/runqueue.hpp>
#include <tracelet/platform/thread_usage.hpp>
#include <tracelet/record/delayed_end.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

// The CPU's clock is read innermost, so that it leaves out the other calls.

inline usage_reading start_usage() noexcept {
  usage_reading now{};
  if (platform::read_thread_counts(now)) {
    now.has_counts = 1;
    now.runqueue_ns = platform::runqueue_ns(now.waits + now.preemptions);
    now.has_runqueue = now.runqueue_ns != platform::unknown_runqueue_ns ? 1 : 0;
  }
  now.cpu_ns = platform::thread_cpu_ns();
  return now;
}

/// What was used since `start`. Nothing is known in a forked child, whose counts began again.
inline usage_reading usage_since(usage_reading start) noexcept {
  usage_reading now{}, used{};
  now.cpu_ns = platform::thread_cpu_ns();
  if (start.cpu_ns == 0 || now.cpu_ns < start.cpu_ns) return used;
  used.cpu_ns = now.cpu_ns - start.cpu_ns;
  if (start.has_counts == 0 || !platform::read_thread_counts(now)) return used;
  used.has_counts = 1;
  used.faults = now.faults - start.faults;
  used.waits = now.waits - start.waits;
  used.preemptions = now.preemptions - start.preemptions;
  if (start.has_runqueue == 0) return used;
  now.runqueue_ns = used.waits + used.preemptions != 0
                        ? platform::runqueue_ns(now.waits + now.preemptions)
                        : start.runqueue_ns;
  if (now.runqueue_ns == platform::unknown_runqueue_ns || now.runqueue_ns < start.runqueue_ns)
    return used;
  used.has_runqueue = 1;
  used.runqueue_ns = now.runqueue_ns - start.runqueue_ns;
  return used;
}

// The same two for readings outside a span, which then cost it no time. A thread is often preempted
// just there, since asking for its CPU time shows the kernel that its turn is over. That wait is
// not the span's.

/// A reading that took longer may have lost the core.
inline constexpr std::uint64_t longest_reading_ns = 50'000;

inline usage_reading usage_before_span() noexcept {
  if constexpr (platform::has_thread_cpu_time) {
    std::uint64_t const asked_ns = platform::steady_ns();
    usage_reading const now = start_usage();
    return platform::steady_ns() - asked_ns <= longest_reading_ns ? now : start_usage();
  } else {
    return {};
  }
}

inline usage_reading usage_after_span(usage_reading start) noexcept {
  if constexpr (platform::has_thread_cpu_time) {
    std::uint64_t const asked_ns = platform::steady_ns();
    usage_reading used = usage_since(start);
    std::uint64_t const took_ns = platform::steady_ns() - asked_ns;
    if (used.preemptions == 0 || took_ns <= longest_reading_ns) return used;
    std::uint64_t const ran_ns = platform::thread_cpu_ns() - start.cpu_ns - used.cpu_ns;
    std::uint64_t const lost_ns = took_ns > ran_ns ? took_ns - ran_ns : 0;
    used.runqueue_ns -= lost_ns < used.runqueue_ns ? lost_ns : used.runqueue_ns;
    return used;
  } else {
    return {};
  }
}

template <class Site>
struct usage_meter {
  using writer = typename Site::writer;

  template <class... Values>
  TRACELET_DETAIL_INLINE static claimed begin(meter& into, Values const&... values) noexcept {
    void const* const chunk = present_chunk();
    usage_reading const start = usage_before_span();
    claimed const span = Site::template append<site_kind::span, span_end_size>(nullptr, values...);
    // Getting a chunk is the tracer's work, and must not count as the span's.
    if (span.block != nullptr)
      into = {&end, span.start, present_chunk() == chunk ? start : start_usage()};
    return span;
  }

  TRACELET_DETAIL_NOINLINE static void end(thread_block* block, record span,
                                           usage_reading start) noexcept {
    if (platform::has_thread_cpu_time && writer::is_own(block)) {
      delayed_end<typename Site::policies> const ending({block, span});
      usage_reading const used = usage_after_span(start);
      auto const cpu = arg_in<Site, "cpu_ns">(used.cpu_ns);
      auto const write_counts = [&](auto const&... more) {
        ending.template write<Site>(cpu, arg_in<Site, "faults">(used.faults),
                                    arg_in<Site, "waits">(used.waits),
                                    arg_in<Site, "preemptions">(used.preemptions), more...);
      };
      if (used.has_runqueue != 0)
        return write_counts(arg_in<Site, "runqueue_ns">(used.runqueue_ns));
      if (used.has_counts != 0) return write_counts();
      if (used.cpu_ns != 0) return ending.template write<Site>(cpu);
    }
    writer::end(block, span);
  }

 private:
  TRACELET_DETAIL_INLINE static void const* present_chunk() noexcept {
    if constexpr (Site::policies::plan.is_image()) {
      return nullptr;
    } else {
      return writer::trace::block()->last;
    }
  }
};

}  // namespace detail

/// An argument of a span, which adds what its thread used while it was open: `cpu_ns`, page
/// `faults`, voluntary `waits`, `preemptions`, and `runqueue_ns`, the time that it waited for a
/// core. Its system calls are made outside the span's time.
TRACELET_DETAIL_INLINE constexpr detail::usage_request usage() noexcept { return {}; }

}  // namespace TRACELET_ABI
}  // namespace tracelet
