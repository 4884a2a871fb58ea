#pragma once

#include <memory>
#include <string>
#include <tracelet/analysis/read_options.hpp>
#include <tracelet/analysis/trace_error.hpp>
#include <tracelet/event/event_sink.hpp>
#include <vector>

#include "common/library.hpp"

namespace tracelet::cli {

class spooled_trace;

/// `read_trace` with a progress bar, and with its notes printed.
trace_notes read_input(std::string const& path, event_sink& sink, read_options options = {});

/// Each file itself, and for a folder its traces, by name. Throws if a folder has none.
std::vector<std::string> runs_at(std::vector<std::string> const& paths);

/// Throws if "-" is given twice.
void require_one_standard_input(std::vector<std::string> const& paths);

/// An input for several passes, whose notes are printed once. A pipe is kept in a temporary file.
class rereadable_input {
 public:
  explicit rereadable_input(std::string path);

  void read(event_sink& sink, read_options options = {});

 private:
  std::string path_;
  std::shared_ptr<spooled_trace> copy_;
  trace_notes printed_;
};

}  // namespace tracelet::cli
