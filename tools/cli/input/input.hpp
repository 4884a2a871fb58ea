#pragma once

#include <memory>
#include <string>
#include <tracelet/analysis/read_options.hpp>
#include <tracelet/analysis/summary_options.hpp>
#include <tracelet/analysis/trace_error.hpp>
#include <tracelet/event/event_sink.hpp>
#include <vector>

#include "common/library.hpp"
#include "input/find_runs.hpp"
#include "input/run_files.hpp"

namespace tracelet::cli {

class spooled_trace;

/// `read_trace` with a progress bar.
trace_notes read_quietly(run_files const& run, event_sink& sink, read_options const& options);

/// The same, with its notes printed.
trace_notes read_input(run_files const& run, event_sink& sink, read_options const& options = {});

/// The same for the events that are selected, which may take two passes. See `span_filter` for
/// `key`.
void read_selected(run_files const& run, summary_options const& selection, event_sink& sink,
                   read_options const& options, std::string_view key = {});

/// An input for several passes, whose notes are printed once. A pipe is kept in a temporary file.
class rereadable_input {
 public:
  /// `printed` are notes that an earlier reading has given.
  explicit rereadable_input(run_files run, trace_notes printed = {});

  /// Whether it needs no copy.
  static bool is_regular(run_files const& run);

  run_files const& files() const noexcept { return run_; }

  void read(event_sink& sink, read_options const& options = {});

 private:
  run_files run_;
  std::shared_ptr<spooled_trace> copy_;
  trace_notes printed_;
};

}  // namespace tracelet::cli
