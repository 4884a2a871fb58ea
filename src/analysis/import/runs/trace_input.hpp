#pragma once

#include <memory>
#include <tracelet/analysis/read_options.hpp>

#include <tracelet/platform/time.hpp>

#include "analysis/base/event_spool.hpp"
#include "analysis/import/runs/run_files.hpp"

namespace tracelet::analysis {

enum class passes : std::uint8_t { one, several };

/// Reads the files of one trace. Its notes wait, so that several can be read at once.
class trace_input {
 public:
  /// For several passes, a pipe is kept in a temporary file.
  trace_input(run_files files, listener& out, passes count = passes::one);
  /// For a trace that has been read already.
  trace_input(run_files files, listener& out, std::unique_ptr<spooled_trace> copy)
      : files_(std::move(files)), out_(&out), copy_(std::move(copy)) {}

  /// Whether it can be read again without that.
  static bool is_regular(run_files const& files);

  void read(event_sink& sink, read_options const& options = {});

  run_files const& files() const noexcept { return files_; }
  /// The reader's, each once.
  trace_notes const& notes() const noexcept { return notes_; }

  /// Gives the listener those that it has not had, and then `more`.
  void tell(trace_notes const& more = {});

 private:
  trace_notes read_file(std::string const& path, event_sink& sink, read_options options) const;
  trace_notes read_files(event_sink& sink, read_options const& options) const;

  run_files files_;
  listener* out_;
  std::unique_ptr<spooled_trace> copy_;
  trace_notes notes_;
  std::size_t told_ = 0;
  std::int64_t now_ns_ = static_cast<std::int64_t>(platform::wall_ns());  // one for all passes
};

}  // namespace tracelet::analysis
