#pragma once

#include <memory>
#include <tracelet/analysis/summary_options.hpp>
#include <tracelet/output/byte_sink.hpp>

#include "analysis/base/notes.hpp"
#include "analysis/import/runs/run_files.hpp"

namespace tracelet::analysis {

inline constexpr std::string_view trace_suffixes[] = {"json", "pftrace", "tracelet", "folded",
                                                      "csv"};

/// That of these which a path has, before any ".gz". Throws if it has none.
std::string_view trace_suffix_of(std::string_view path);

/// Where a trace is written. A file appears, or replaces an earlier one, only when it is complete.
struct trace_target {
  /// Opens the output for `fill`, which gives it one trace. Only folded stacks take notice of
  /// `options`. `out` learns what the format could not hold.
  void write(std::function<void(event_sink&)> const& fill, summary_options const& options,
             listener& out) const;

  /// The same for a table, which `fill` writes itself.
  void write_bytes(std::function<void(byte_sink&)> const& fill) const;

  /// Whether what was written cannot be taken back.
  bool is_stream() const;

  /// Throws if this, or the file of its tensors, is one of the run's: no format holds all that
  /// every other does. Only a whole copy has the same tensors, and so may share their file.
  void require_other_than(run_files const& run, bool is_whole_copy = false) const;

  std::string path;  // a further ".gz" compresses
  std::string_view suffix;
  byte_sink* stream = nullptr;  // in place of a file
  /// If set, it is called at the trace's end.
  std::function<void(event_sink&, trace_info const&)> add_events = {};
  /// If set, the trace passes through what it makes.
  std::function<std::unique_ptr<event_sink>(event_sink& next)> filter = {};
};

}  // namespace tracelet::analysis
