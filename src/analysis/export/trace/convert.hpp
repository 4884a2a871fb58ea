#pragma once

#include "analysis/export/trace/trace_target.hpp"
#include "analysis/import/runs/trace_input.hpp"

namespace tracelet::analysis {

void convert_run(run_files const& run, trace_target const& target, summary_options const& options,
                 listener& out);

/// Gives `sink` the events in a window, with the tensors' data. That may take two passes.
void read_window(run_files const& run, time_window window, event_sink& sink, listener& out);
/// The same for an input that allows several passes.
void read_window(trace_input& input, time_window window, event_sink& sink);

}  // namespace tracelet::analysis
