#pragma once

#include <map>
#include <tracelet/analysis/read_options.hpp>
#include <tracelet/event/stored_event.hpp>
#include <unordered_set>
#include "analysis/base/fields.hpp"
#include "analysis/base/times.hpp"

namespace tracelet::analysis {

/// A first pass over a trace, for all that a merge must know before it writes an event.
class merge_survey final : public event_sink {
 public:
  struct process {
    std::string name;  // may be empty
    // Of its events that have a time.
    std::unordered_set<std::uint32_t> threads;
    std::int64_t first_ns = INT64_MAX, last_ns = INT64_MIN;
  };

  merge_survey(std::string file, std::optional<std::string> marker)
      : path(std::move(file)), marker_(std::move(marker)) {}

  static read_options needed_input() {
    return {.needed_args = {{std::string(unfinished_arg.key)}}};
  }

  void write(event const& e) override {
    if (e.kind == event_kind::tensor_data) return;
    process& own = processes[e.pid];
    if (e.kind == event_kind::process_name) own.name = e.name;
    if (!has_time(e)) return;
    std::int64_t const end_ns = e.time_ns + e.duration_ns;
    own.threads.insert(e.tid);
    own.first_ns = std::min(own.first_ns, e.time_ns);
    own.last_ns = std::max(own.last_ns, end_ns);
    first_ns = std::min(first_ns.value_or(e.time_ns), e.time_ns);
    last_ns = std::max(last_ns.value_or(end_ns), end_ns);
    if (is_marker(e)) {
      ++markers;
      marker_ns = std::min(marker_ns.value_or(end_ns), end_ns);
    }
  }

  void finish(trace_info const& read) override { info = stored_info(read); }

  std::string path;
  stored_info info;
  std::map<std::uint32_t, process> processes;
  std::optional<std::int64_t> first_ns, last_ns;
  /// The end of the first marker: ranks enter a barrier one by one, but leave it together.
  std::optional<std::int64_t> marker_ns;
  std::uint64_t markers = 0;

 private:
  bool is_marker(event const& e) const noexcept {
    bool const can_mark = e.kind == event_kind::span || e.kind == event_kind::async_span ||
                          e.kind == event_kind::instant || e.kind == event_kind::async_instant;
    return marker_ && can_mark && e.name == *marker_ && e.find(unfinished_arg.key) == nullptr;
  }

  std::optional<std::string> marker_;
};

}  // namespace tracelet::analysis
