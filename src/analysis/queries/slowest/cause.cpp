#include "analysis/queries/slowest/cause.hpp"

#include <fmt/core.h>

#include <cmath>

#include "analysis/queries/row_types.hpp"

namespace tracelet::analysis {

namespace {

/// A fault takes from a quarter of a microsecond to several, or in a virtual machine more. CPU time
/// beyond this for each is other work.
constexpr double longest_fault_ns = 20'000;
/// Counts of two kinds say where the time went only if one is this many times the other.
constexpr double clear_majority = 3;

std::string time_text(double ns) { return readable_text(rounded_time(ns)); }

std::string against(std::string_view what, std::string const& slow, std::string const& typical) {
  return fmt::format("{} {} (typical {})", what, slow, typical);
}

std::string times(std::string_view what, double slow_ns, double typical_ns) {
  return against(what, time_text(slow_ns), time_text(typical_ns));
}

std::string counts(std::string_view what, double slow, double typical) {
  return against(what, readable_text(slow), readable_text(typical));
}

std::string_view off_cpu_cause(thread_usage const& slow, thread_usage const& typical) {
  if ((slow.waits == 0) != (slow.preemptions == 0))
    return slow.waits != 0 ? "blocked" : "preempted";
  double const waits = std::max(slow.waits - typical.waits, 0.0),
               preemptions = std::max(slow.preemptions - typical.preemptions, 0.0);
  if (waits > 0 && waits >= clear_majority * preemptions) return "blocked";
  return preemptions > 0 && preemptions >= clear_majority * waits ? "preempted" : "unknown";
}

diagnosis by_usage(path_contrast const& at) {
  thread_usage const &slow = at.slow.usage, &typical = at.typical.usage;
  double const more_cpu_ns = slow.cpu_ns - typical.cpu_ns;
  std::string evidence = times("CPU time", slow.cpu_ns, typical.cpu_ns);
  if (2 * more_cpu_ns > at.excess_ns()) {
    if (!slow.has_counts) return {"work", evidence + "; page faults were not counted"};
    bool const is_faults = (slow.faults - typical.faults) * longest_fault_ns >= more_cpu_ns;
    return {is_faults ? "faults" : "work",
            fmt::format("{}, {}", evidence, counts("page faults", slow.faults, typical.faults))};
  }
  evidence = times("off the CPU for", std::max(at.slow.time_ns - slow.cpu_ns, 0.0),
                   std::max(at.typical.time_ns - typical.cpu_ns, 0.0));
  if (!slow.has_counts)
    return {"unknown", evidence + "; waits and preemptions were not counted", true};
  evidence += fmt::format(", {}, {}", counts("waits", slow.waits, typical.waits),
                          counts("preemptions", slow.preemptions, typical.preemptions));
  if (slow.waits + slow.preemptions == 0)
    return {"unknown", evidence + "; a hypervisor or interrupts may have taken the time"};
  // Waits for locks are counted too, and were not most of it.
  double const lock_ns = at.slow.lock_ns - at.typical.lock_ns;
  if (2 * (at.excess_ns() - more_cpu_ns - lock_ns) < at.excess_ns())
    return {"unknown", evidence + "; no one cause holds most of the excess"};
  std::string_view const cause = off_cpu_cause(slow, typical);
  return {cause,
          evidence + (cause == "unknown" ? "; `tracelet record --sample` would time each" : "")};
}

}  // namespace

diagnosis diagnose(std::vector<path_contrast> const& chain) {
  double const half_ns = chain.back().excess_ns() / 2;
  if (half_ns <= 0) return {"unknown", "it is no slower than a typical call"};
  for (path_contrast const& at : chain) {
    path_figures const &slow = at.slow, &typical = at.typical;
    diagnosis found;
    // First, since the tracer's wait for its file also shows as time off the CPU.
    if (slow.tracer_ns - typical.tracer_ns > half_ns) {
      found = {"tracer",
               times("the tracer held the thread for", slow.tracer_ns, typical.tracer_ns)};
    } else if (slow.lock_ns - typical.lock_ns > half_ns) {
      found = {"lock", times("waited for locks for", slow.lock_ns, typical.lock_ns)};
    } else if (slow.preempted_ns - typical.preempted_ns > half_ns) {
      found = {"preempted", times("preempted for", slow.preempted_ns, typical.preempted_ns)};
    } else if (slow.blocked_ns - slow.lock_ns - (typical.blocked_ns - typical.lock_ns) > half_ns) {
      found = {"blocked", times("blocked for", slow.blocked_ns, typical.blocked_ns)};
    } else if (slow.usage.has_time && (typical.usage.has_time || typical.calls == 0)) {
      found = by_usage(at);
    } else {
      continue;
    }
    found.evidence = fmt::format("{}: {}", at.name, found.evidence);
    return found;
  }
  return {"unknown", "the trace holds no evidence", true};
}

}  // namespace tracelet::analysis
