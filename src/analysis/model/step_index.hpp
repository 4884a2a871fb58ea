#pragma once

#include <map>

#include "analysis/base/notes.hpp"
#include "analysis/dialects/dialect.hpp"

namespace tracelet::analysis {

/// Which step of a run each moment belongs to. A step lasts until the next one starts.
class step_index {
 public:
  static constexpr std::string_view missing_note =
      R"(the trace has no steps: no marks of step(), and no "ProfilerStep#N" or "model_run" spans)";

  void read(event const& e) {
    std::optional<step_start> const found = step_of(e);
    if (!found) return;
    process_steps& process = processes_[e.pid];
    if (found->from < process.from) process = {found->from, {}};
    if (found->from == process.from) process.steps.push_back({e.time_ns, found->number});
  }

  /// `origin_ns` is the time of the trace's first event.
  void finish(std::int64_t origin_ns) {
    for (auto& [pid, process] : processes_) {
      std::vector<step>& steps = process.steps;
      std::stable_sort(steps.begin(), steps.end(),
                       [](step a, step b) { return a.start_ns < b.start_ns; });
      if (process.from == source::unnumbered) {
        for (std::size_t at = 0; at < steps.size(); ++at)
          steps[at].number = static_cast<std::int64_t>(at);
      }
      // A boundary also ends the step before it.
      if (process.from == source::boundary && steps[0].number > 0 &&
          origin_ns < steps[0].start_ns) {
        steps.insert(steps.begin(), {origin_ns, steps[0].number - 1});
      }
    }
  }

  bool empty() const noexcept { return processes_.empty(); }

  std::optional<std::int64_t> step_at(std::uint32_t pid, std::int64_t time_ns) const {
    std::size_t const count = count_by(pid, time_ns);
    return count != 0 ? std::optional(steps_of(pid)[count - 1].number) : std::nullopt;
  }

  /// How many begin in some time, after the first `skipped`, in the process with the most. The time
  /// after the last boundary is none.
  std::uint64_t count(time_range window, std::uint64_t skipped) const {
    std::uint64_t most = 0;
    for (auto const& [pid, process] : processes_) {
      std::size_t const end = process.steps.size() - (process.from == source::boundary ? 1 : 0);
      std::uint64_t found = 0;
      for (std::uint64_t at = skipped; at < end; ++at) {
        std::int64_t const start_ns = process.steps[at].start_ns;
        found += window.touches(start_ns, start_ns) ? 1U : 0U;
      }
      most = std::max(most, found);
    }
    return most;
  }

  /// Whether a moment is in or before the first `count` steps that the trace has.
  bool is_in_first(std::uint64_t count, std::uint32_t pid, std::int64_t time_ns) const {
    return count != 0 && !empty() && count_by(pid, time_ns) <= count;
  }

 private:
  using source = step_start::kind;

  struct step {
    std::int64_t start_ns, number;
  };

  struct process_steps {
    source from = source::unnumbered;
    std::vector<step> steps;
  };

  /// A device is a process without steps of its own.
  std::vector<step> const& steps_of(std::uint32_t pid) const {
    auto const own = processes_.find(pid);
    return (own != processes_.end() ? own : processes_.begin())->second.steps;
  }

  /// How many steps have started.
  std::size_t count_by(std::uint32_t pid, std::int64_t time_ns) const {
    if (empty()) return 0;
    std::vector<step> const& steps = steps_of(pid);
    auto const later = std::partition_point(steps.begin(), steps.end(),
                                            [time_ns](step s) { return s.start_ns <= time_ns; });
    return static_cast<std::size_t>(later - steps.begin());
  }

  std::map<std::uint32_t, process_steps> processes_;
};

}  // namespace tracelet::analysis
