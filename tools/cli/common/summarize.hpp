#pragma once

#include <functional>
#include <string>
#include <tracelet/analysis/trace_summary.hpp>
#include <vector>

#include "common/library.hpp"
#include "input/run_files.hpp"

namespace tracelet::cli {

/// Reads a trace into a table, and looks at it.
using span_visitor = std::function<void(run_files const& run, span_table& spans)>;

/// Calls `read` with an empty table for each run. These two compile `span_table` for all callers.
void for_each_trace(std::vector<run_files> const& runs, summary_options const& options,
                    span_visitor const& read);
/// The same, and adds the tables up. The summary's notes are only those about all of them.
trace_summary summarize(std::vector<run_files> const& runs, summary_options const& options,
                        span_visitor const& read);

}  // namespace tracelet::cli
