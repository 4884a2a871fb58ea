#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <tracelet/analysis/time_window.hpp>
#include <tracelet/event/event_sink.hpp>

#include "common/subcommand.hpp"
#include "input/run_files.hpp"

namespace tracelet::cli {

/// -o and --format, for a subcommand that writes a trace.
class output_options {
 public:
  void declare(option_list& options);
  /// Throws if OUT names no format.
  std::string_view suffix() const;
  /// Opens the output for `fill`, which gives it one trace. If that throws, no file is changed.
  /// Only folded stacks take notice of `window`.
  void write(std::function<void(event_sink&)> const& fill, time_window window = {}) const;
  std::string const& path() const noexcept { return path_; }
  /// Throws if OUT, or the file of its tensors, is one of the run's: no format holds all that every
  /// other does. Only a whole copy has the same tensors, and so may share their file.
  void require_other_than(run_files const& run, bool is_whole_copy = false) const;

 private:
  std::string path_, format_;
};

}  // namespace tracelet::cli
