#pragma once

#include <unordered_map>

#include "analysis/queries/slowest/time_account.hpp"
#include "analysis/queries/slowest/time_ranges.hpp"
#include "analysis/queries/slowest/usage_index.hpp"

namespace tracelet::analysis {

/// Some time on one thread. An async one is on no thread in particular, but in that one's process.
struct stretch {
  std::uint64_t thread;
  std::int64_t from_ns, to_ns;
  span_place place = span_place::thread;
};

inline stretch stretch_of(trace_model const& model, model_span const& span) {
  span_labels::entry const& label = model.labels()[span.label];
  return {label.thread, span.start_ns, span.end_ns, label.place};
}

/// Where perf saw a thread most, and for what share of the time. The name is empty if nowhere.
struct sampled_place {
  std::string name;
  double percent = 0;
};

/// All of a trace's evidence for causes, whatever is selected. The model must have `usage` and
/// `samples`.
class cause_index {
 public:
  explicit cause_index(trace_model const& model);

  /// Takes logarithmic time.
  time_account account(stretch const& during) const;

  // These look at all that lies in the stretches.

  /// The end of the stack at which most of the blocked time was spent.
  sampled_place blocked_at(std::span<stretch const> all) const;
  /// The function with the most samples.
  sampled_place sampled_in(std::span<stretch const> all) const;

 private:
  struct thread_evidence {
    time_ranges tracer, collections, locks, blocked, preempted;
    usage_index usage;
    std::span<sample_table::sample const> samples, blocks;
    std::vector<double> sampled_ns = {0};  // before each sample, and after the last
  };

  void add(model_span const& span);
  thread_evidence const* evidence_of(stretch const& during) const;

  trace_model const* model_;
  std::unordered_map<std::uint64_t, thread_evidence> threads_;
  std::unordered_map<std::uint32_t, time_ranges> collections_;  // by process
};

}  // namespace tracelet::analysis
