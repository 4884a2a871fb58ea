#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <tracelet/analysis/summary_options.hpp>
#include <tracelet/event/event_sink.hpp>
#include <tracelet/output/byte_sink.hpp>

#include "common/subcommand.hpp"
#include "input/run_files.hpp"

namespace tracelet::cli {

/// -o and --format, for a subcommand that writes a trace.
class output_options {
 public:
  void declare(option_list& options);
  /// Throws if OUT names no format.
  std::string_view suffix(std::string const& for_stdout = ".json") const;
  /// Opens the output for `fill`, which gives it one trace. If that throws, no file is changed.
  /// Only folded stacks take notice of `selection`.
  void write(std::function<void(event_sink&)> const& fill,
             summary_options const& selection = {}) const;

  /// The same for a table, which `fill` writes itself.
  void write_bytes(std::function<void(byte_sink&)> const& fill) const;
  /// `write` will call `add` at the trace's end.
  using event_adder = std::function<void(event_sink&, trace_info const&)>;
  void add_events(event_adder add) { add_ = std::move(add); }
  std::string const& path() const noexcept { return path_; }
  /// Throws if OUT, or the file of its tensors, is one of the run's: no format holds all that every
  /// other does. Only a whole copy has the same tensors, and so may share their file.
  void require_other_than(run_files const& run, bool is_whole_copy = false) const;

 private:
  std::string path_, format_;
  event_adder add_;
};

}  // namespace tracelet::cli
