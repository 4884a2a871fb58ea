#pragma once

#include "record/perf_data.hpp"
#include "record/process.hpp"

namespace tracelet::cli {

/// Linux's `perf`, run beside a program.
class sampler {
 public:
  /// Returns once perf is watching `program`. Throws, with what would allow it, if it is missing or
  /// refused. Its files go into `folder`.
  sampler(pid_t program, std::uint64_t frequency, std::string const& folder,
          held_signals const& signals);

  /// After the program's end.
  void stop();

  /// Writes the samples and the context switches, for a trace whose times count from
  /// `base_time_ns`.
  void write_events(event_sink& out, std::int64_t base_time_ns) const;

  /// The same as a whole trace, for a program that wrote none.
  void write_trace(event_sink& out) const;

 private:
  /// False if perf was refused.
  bool start(pid_t program, std::vector<std::string> const& options, held_signals const& signals);

  void write(event_sink& out, std::int64_t base_time_ns, bool adds_threads) const;

  /// Of perf's messages.
  std::string first_lines() const;

  std::string data_, log_;
  std::int64_t period_ns_;
  std::int64_t wall_offset_ns_;  // of the monotonic clock
  std::int64_t start_ns_;        // since the Unix epoch
  std::optional<pipe_ends> commands_, answers_;
  std::optional<child_process> perf_;
  perf_survey survey_;
};

}  // namespace tracelet::cli
