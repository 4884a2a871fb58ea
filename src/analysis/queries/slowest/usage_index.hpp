#pragma once

#include "analysis/model/trace_model.hpp"
#include "analysis/queries/slowest/time_account.hpp"

namespace tracelet::analysis {

/// What the spans with `usage()` of one thread say of any stretch of its time.
class usage_index {
 public:
  /// In nesting order.
  void add(lane_span const& span, thread_usage const& used) {
    auto level = std::partition_point(levels_.begin(), levels_.end(), [&](auto const& spans) {
      return spans.back().end_ns > span.start_ns;
    });
    // Spans that overlap without nesting may leave that one taken too.
    while (level != levels_.end() && level->back().end_ns > span.start_ns) ++level;
    if (level == levels_.end()) level = levels_.emplace(level);
    entry added{span.start_ns, span.end_ns, level->empty() ? sums() : level->back().so_far};
    time_account const own = split(static_cast<double>(span.duration_ns()), used);
    for (std::size_t at = 0; at < added.so_far.size(); ++at) added.so_far[at] += own.*summed[at];
    level->push_back(added);
  }

  /// From the outermost spans within the stretch, or else from the innermost around it.
  time_account account(std::int64_t from_ns, std::int64_t to_ns) const {
    auto const first_after = [](level_spans const& spans, std::int64_t time_ns) {
      return std::partition_point(spans.begin(), spans.end(),
                                  [=](entry const& e) { return e.end_ns <= time_ns; });
    };
    auto const level = std::partition_point(levels_.begin(), levels_.end(), [&](auto const& spans) {
      auto const e = first_after(spans, from_ns);
      return e != spans.end() && e->start_ns <= from_ns && e->end_ns >= to_ns &&
             (e->start_ns != from_ns || e->end_ns != to_ns);
    });
    time_account within, around;
    if (level != levels_.end()) {
      auto const first = std::partition_point(level->begin(), level->end(),
                                              [=](entry const& e) { return e.start_ns < from_ns; });
      within = sum(*level, first, std::max(first, first_after(*level, to_ns)));
    }
    if (level != levels_.begin()) {
      auto const e = first_after(level[-1], from_ns);
      if (e != level[-1].end())
        around = narrow(sum(level[-1], e, e + 1), static_cast<double>(to_ns - from_ns));
    }
    return within.metered_ns >= around.metered_ns ? within : around;
  }

 private:
  static constexpr double time_account::*summed[] = {
      &time_account::metered_ns,   &time_account::cpu_ns,       &time_account::blocked_ns,
      &time_account::preempted_ns, &time_account::faults,       &time_account::waits,
      &time_account::preemptions,  &time_account::uncounted_ns, &time_account::untimed_ns};
  using sums = std::array<double, std::size(summed)>;

  struct entry {
    std::int64_t start_ns, end_ns;
    sums so_far;  // with this one
  };
  using level_spans = std::vector<entry>;

  /// Counts say where the time off the CPU went only if all switches were of one kind. With none,
  /// a hypervisor or interrupts took it.
  static time_account split(double time_ns, thread_usage const& used) {
    time_account own{.metered_ns = time_ns,
                     .cpu_ns = std::min(used.cpu_ns, time_ns),
                     .faults = used.faults,
                     .waits = used.waits,
                     .preemptions = used.preemptions,
                     .uncounted_ns = used.has_counts ? 0 : time_ns,
                     .untimed_ns = used.has_runqueue ? 0 : time_ns};
    double const off_ns = time_ns - own.cpu_ns;
    if (used.has_runqueue) {
      own.preempted_ns = std::min(used.runqueue_ns, off_ns);
      if (used.waits != 0) own.blocked_ns = off_ns - own.preempted_ns;
    } else if ((used.waits == 0) != (used.preemptions == 0)) {
      (used.waits != 0 ? own.blocked_ns : own.preempted_ns) = off_ns;
    }
    return own;
  }

  /// What is sure of a part of a span: of each kind of time, what the rest has no room for.
  static time_account narrow(time_account whole, double part_ns) {
    double const rest_ns = whole.metered_ns - part_ns;
    for (double* const time_ns : {&whole.cpu_ns, &whole.blocked_ns, &whole.preempted_ns})
      *time_ns = std::max(*time_ns - rest_ns, 0.0);
    whole.metered_ns = whole.inferred_ns = whole.cpu_ns + whole.blocked_ns + whole.preempted_ns;
    return whole;
  }

  static time_account sum(level_spans const& spans, level_spans::const_iterator const& first,
                          level_spans::const_iterator const& last) {
    time_account total;
    if (first == last) return total;
    sums const before = first != spans.begin() ? first[-1].so_far : sums();
    for (std::size_t at = 0; at < before.size(); ++at)
      total.*summed[at] = last[-1].so_far[at] - before[at];
    return total;
  }

  std::vector<level_spans> levels_;  // by depth among these spans, so none overlap within one
};

}  // namespace tracelet::analysis
