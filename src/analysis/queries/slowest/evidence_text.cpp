#include <fmt/core.h>

#include "analysis/queries/row_types.hpp"
#include "analysis/queries/slowest/cause.hpp"

namespace tracelet::analysis {
namespace {

std::string times(std::string_view what, double slow_ns, double typical_ns) {
  return fmt::format("{} {} (typical {})", what, readable_text(rounded_time(slow_ns)),
                     readable_text(rounded_time(typical_ns)));
}

std::string times(std::string_view what, time_contrast const& at, double time_account::*figure) {
  return times(what, at.slow.*figure, at.typical.*figure);
}

std::string counts(std::string_view what, time_contrast const& at, double time_account::*figure) {
  return fmt::format("{} {} (typical {})", what, readable_text(at.slow.*figure),
                     readable_text(at.typical.*figure));
}

std::string spans_text(cause what, time_contrast const& at) {
  if (what == cause::tracer)
    return times("the tracer held the thread for", at, &time_account::tracer_ns);
  if (what == cause::gc) return times("the garbage collector ran for", at, &time_account::gc_ns);
  if (what == cause::waiting)
    return times("nothing worked on it for", at, &time_account::waiting_ns);
  return times("waited for locks for", at, &time_account::lock_ns);
}

std::string usage_text(cause what, time_contrast const& at) {
  time_account const &slow = at.slow, &typical = at.typical;
  std::string const cpu = times("CPU time", at, &time_account::cpu_ns);
  if (what == cause::work || what == cause::faults) {
    return cpu + (slow.uncounted_ns != 0 ? "; page faults were not counted"
                                         : ", " + counts("page faults", at, &time_account::faults));
  }
  std::string text = times("off the CPU for", slow.metered_ns - slow.cpu_ns,
                           std::max(typical.metered_ns - typical.cpu_ns, 0.0));
  if (slow.uncounted_ns != 0) return text + "; waits and preemptions were not counted";
  if (slow.untimed_ns == 0)
    text += ", " + times("of which waiting for a core", at, &time_account::preempted_ns);
  text += fmt::format(", {}, {}", counts("waits", at, &time_account::waits),
                      counts("preemptions", at, &time_account::preemptions));
  if (what != cause::unknown) return text;
  double const unsure_ns = slow.metered_ns - slow.cpu_ns - slow.blocked_ns - slow.preempted_ns;
  if (2 * unsure_ns <= at.more(&time_account::time_ns))
    return fmt::format("{}, {}; no one cause is sure to hold most of the excess", cpu, text);
  return text + (slow.waits == 0 ? "; a hypervisor or interrupts may have taken the time"
                                 : "; these were counted, but not timed");
}

std::string perf_text(cause what, time_contrast const& at) {
  std::string preempted = times("preempted for", at, &time_account::seen_preempted_ns);
  std::string blocked = times("blocked for", at, &time_account::seen_blocked_ns);
  std::string running = times("sampled on the CPU for", at, &time_account::sampled_ns);
  if (what == cause::preempted) return preempted;
  if (what == cause::blocked) return blocked;
  if (what == cause::work) return running;
  return fmt::format("{}, {}, {}; no one cause is sure to hold most of the excess", running,
                     blocked, preempted);
}

}  // namespace

std::string evidence_text(diagnosis const& found, std::span<time_contrast const> chain) {
  time_contrast const& at = chain[found.link];
  switch (found.from) {
    case cause_basis::spans: return spans_text(found.what, at);
    case cause_basis::usage:
      return usage_text(found.what, at) +
             (at.slow.inferred_ns != 0 ? ", going by a span around it" : "");
    case cause_basis::perf: return perf_text(found.what, at);
    case cause_basis::none: break;
  }
  return chain.back().more(&time_account::time_ns) <= 0 ? "it is no slower than a typical call"
                                                        : "the trace holds no evidence";
}

}  // namespace tracelet::analysis
