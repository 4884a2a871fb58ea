#pragma once

#include "analysis/model/grouping.hpp"

namespace tracelet::analysis {

struct run_reading {
  summary_options selection = {};
  std::size_t jobs = 0;         // one for each core
  bool device_time = false;     // see `write_device_time`
  bool for_comparison = false;  // threads and processes go by their names alone
  model_needs needs = {};       // of the recorded trace, beyond those of the selection
  passes reads = passes::one;
};

/// One trace, read and selected for a summary.
class selected_trace {
 public:
  selected_trace(run_files files, run_reading const& how, listener& out);

  /// What `spans` are of, unless they are of device time.
  trace_model const& recorded() const noexcept { return real ? *real : model; }

  trace_input input;
  std::optional<trace_model> real;
  trace_model model;
  trace_notes remarks;  // on the selection, where `input` has the reader's
  selection spans;
  grouping rows;
};

/// Reads several at once, and then for each in turn gives its notes and calls `visit`.
void for_each_run(std::vector<run_files> const& runs, run_reading const& how, listener& out,
                  std::function<void(selected_trace&)> const& visit);

}  // namespace tracelet::analysis
