#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <tracelet/analysis/read/numbers.hpp>
#include <tracelet/event/event.hpp>
#include <vector>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// Which step of a run each moment belongs to. A step lasts until the next one starts.
class step_index {
 public:
  /// The argument of the instant that `T::step()` records.
  static constexpr std::string_view key = "step";
  static constexpr std::string_view missing_note =
      R"(the trace has no steps: no marks of step(), and no "ProfilerStep#N" or "model_run" spans)";

  void read(event const& e) {
    constexpr std::string_view torch_prefix = "ProfilerStep#";
    if (e.kind == event_kind::instant && e.name == key) {
      field const* const number = e.find(key);
      if (number != nullptr && number->is_number() && !number->is_real())
        add(e, source::mark, number->as_integer());
    } else if (e.kind == event_kind::span && e.name == "model_run") {
      add(e, source::onnx_run, 0);
    } else if (e.kind == event_kind::span && e.name.starts_with(torch_prefix) &&
               !e.category.starts_with("gpu_")) {
      if (auto const number = parse_integer<std::int64_t>(e.name.substr(torch_prefix.size())))
        add(e, source::torch_step, *number);
    }
  }

  /// `origin_ns` is the time of the trace's first event.
  void finish(std::int64_t origin_ns) {
    for (auto& [pid, process] : processes_) {
      std::vector<step>& steps = process.steps;
      std::stable_sort(steps.begin(), steps.end(),
                       [](step a, step b) { return a.start_ns < b.start_ns; });
      if (process.from == source::onnx_run) {
        for (std::size_t at = 0; at < steps.size(); ++at)
          steps[at].number = static_cast<std::int64_t>(at);
      }
      // A mark also ends the step before it.
      if (process.from == source::mark && steps[0].number > 0 && origin_ns < steps[0].start_ns) {
        steps.insert(steps.begin(), {origin_ns, steps[0].number - 1});
      }
    }
  }

  bool empty() const noexcept { return processes_.empty(); }

  std::optional<std::int64_t> step_at(std::uint32_t pid, std::int64_t time_ns) const {
    std::size_t const count = count_by(pid, time_ns);
    return count != 0 ? std::optional(steps_of(pid)[count - 1].number) : std::nullopt;
  }

  /// Whether a moment is in or before the first `count` steps that the trace has.
  bool is_in_first(std::uint64_t count, std::uint32_t pid, std::int64_t time_ns) const {
    return count != 0 && !empty() && count_by(pid, time_ns) <= count;
  }

 private:
  /// Of a process that has several, the first holds.
  enum class source : std::uint8_t { mark, torch_step, onnx_run };

  struct step {
    std::int64_t start_ns, number;
  };

  struct process_steps {
    source from = source::onnx_run;
    std::vector<step> steps;
  };

  void add(event const& e, source from, std::int64_t number) {
    process_steps& process = processes_[e.pid];
    if (from < process.from) process = {from, {}};
    if (from == process.from) process.steps.push_back({e.time_ns, number});
  }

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

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
