#pragma once

#include "analysis/base/library.hpp"

namespace tracelet::analysis {

/// What is known of how a thread spent some time. The accounts of several stretches add up.
struct time_account {
  time_account& operator+=(time_account const& other) noexcept;

  double time_ns = 0;

  // From the spans that record a wait.
  double tracer_ns = 0, gc_ns = 0, lock_ns = 0;

  // From a request's parts: nothing worked on it until some thread took it up.
  double waiting_ns = 0;

  // From `usage()`, which tells of `metered_ns`. Of that, the next three are sure.
  double metered_ns = 0, cpu_ns = 0, blocked_ns = 0, preempted_ns = 0;
  double faults = 0, waits = 0, preemptions = 0;
  double uncounted_ns = 0;  // metered without those counts
  double untimed_ns = 0;    // metered without the time of waiting for a core
  double inferred_ns = 0;   // known only from a longer span around it

  // From perf, which watched `watched_ns`.
  double watched_ns = 0, samples = 0, sampled_ns = 0, seen_blocked_ns = 0, seen_preempted_ns = 0;
};

inline constexpr double time_account::*account_figures[] = {
    &time_account::time_ns,         &time_account::tracer_ns,
    &time_account::gc_ns,           &time_account::lock_ns,
    &time_account::waiting_ns,      &time_account::metered_ns,
    &time_account::cpu_ns,          &time_account::blocked_ns,
    &time_account::preempted_ns,    &time_account::faults,
    &time_account::waits,           &time_account::preemptions,
    &time_account::uncounted_ns,    &time_account::untimed_ns,
    &time_account::inferred_ns,     &time_account::watched_ns,
    &time_account::samples,         &time_account::sampled_ns,
    &time_account::seen_blocked_ns, &time_account::seen_preempted_ns};
static_assert(sizeof(time_account) == std::size(account_figures) * sizeof(double));

inline time_account& time_account::operator+=(time_account const& other) noexcept {
  for (auto const figure : account_figures) this->*figure += other.*figure;
  return *this;
}

}  // namespace tracelet::analysis
