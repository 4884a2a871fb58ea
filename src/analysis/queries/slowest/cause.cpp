// A cause is named only if its time grew by more than half of the excess, even if all of a typical
// call's time that has no evidence was of that cause too.

#include "analysis/queries/slowest/cause.hpp"

namespace tracelet::analysis {
namespace {

/// A fault takes from a quarter of a microsecond to several, or in a virtual machine more. CPU time
/// beyond this for each is other work.
constexpr double longest_fault_ns = 20'000;
/// One sample tells of a moment, and not of a length of time.
constexpr double fewest_samples = 2;

double growth(time_contrast const& at, double time_account::*figure) {
  return std::max(at.more(figure), 0.0);
}

/// Time that has a cause of its own, and shows in the others too: on the CPU or off it.
double held_ns(time_contrast const& at) {
  return growth(at, &time_account::tracer_ns) + growth(at, &time_account::gc_ns);
}

double waited_ns(time_contrast const& at) {
  return held_ns(at) + growth(at, &time_account::lock_ns) + growth(at, &time_account::waiting_ns);
}

cause cause_by_spans(time_contrast const& at, double half_ns) {
  if (at.more(&time_account::tracer_ns) > half_ns) return cause::tracer;
  if (at.more(&time_account::gc_ns) > half_ns) return cause::gc;
  if (at.more(&time_account::lock_ns) > half_ns) return cause::lock;
  return at.more(&time_account::waiting_ns) > half_ns ? cause::waiting : cause::unknown;
}

cause cause_by_usage(time_contrast const& at, double half_ns) {
  time_account const& typical = at.typical;
  double const unmetered_ns = std::max(typical.time_ns - typical.metered_ns, 0.0);
  double const more_cpu_ns = at.more(&time_account::cpu_ns) - unmetered_ns - held_ns(at);
  if (more_cpu_ns > half_ns) {
    return at.more(&time_account::faults) * longest_fault_ns >= more_cpu_ns ? cause::faults
                                                                            : cause::work;
  }
  double const unsure_ns =
      std::max(typical.time_ns - typical.cpu_ns - typical.blocked_ns - typical.preempted_ns, 0.0);
  if (at.more(&time_account::preempted_ns) - unsure_ns > half_ns) return cause::preempted;
  return at.more(&time_account::blocked_ns) - unsure_ns - waited_ns(at) > half_ns ? cause::blocked
                                                                                  : cause::unknown;
}

cause cause_by_perf(time_contrast const& at, double half_ns) {
  if (at.more(&time_account::seen_preempted_ns) > half_ns) return cause::preempted;
  if (at.more(&time_account::seen_blocked_ns) - waited_ns(at) > half_ns) return cause::blocked;
  auto const running_ns = [](time_account const& of) {
    return of.time_ns - of.seen_blocked_ns - of.seen_preempted_ns;
  };
  double const more_ns =
      std::min(at.slow.sampled_ns, running_ns(at.slow)) - running_ns(at.typical) - held_ns(at);
  return at.slow.samples >= fewest_samples && more_ns > half_ns ? cause::work : cause::unknown;
}

}  // namespace

std::string_view name_of(cause what) noexcept {
  constexpr std::string_view names[] = {"tracer",    "gc",     "lock", "waiting", "blocked",
                                        "preempted", "faults", "work", "unknown"};
  return names[static_cast<std::size_t>(what)];
}

diagnosis diagnose(std::span<time_contrast const> chain) noexcept {
  double const half_ns = chain.back().more(&time_account::time_ns) / 2;
  if (half_ns <= 0) return {};
  for (std::size_t link = 0; link < chain.size(); ++link) {
    if (cause const what = cause_by_spans(chain[link], half_ns); what != cause::unknown)
      return {what, cause_basis::spans, link};
  }
  diagnosis undecided;
  for (std::size_t link = 0; link < chain.size(); ++link) {
    time_account const& slow = chain[link].slow;
    // The span that an inference comes from says more itself, if it is in the chain.
    if (slow.metered_ns == 0 || (slow.inferred_ns != 0 && link + 1 != chain.size())) continue;
    if (cause const what = cause_by_usage(chain[link], half_ns); what != cause::unknown)
      return {what, cause_basis::usage, link};
    if (undecided.from == cause_basis::none && slow.metered_ns > slow.time_ns / 2)
      undecided = {cause::unknown, cause_basis::usage, link};
  }
  // Last, since perf cannot tell when a thread woke, and so takes its wait for a core as blocked.
  for (std::size_t link = 0; link < chain.size() && chain[link].slow.watched_ns != 0; ++link) {
    if (cause const what = cause_by_perf(chain[link], half_ns); what != cause::unknown)
      return {what, cause_basis::perf, link};
    if (undecided.from == cause_basis::none) undecided = {cause::unknown, cause_basis::perf, link};
  }
  return undecided;
}

}  // namespace tracelet::analysis
