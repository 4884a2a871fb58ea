#pragma once

#include "analysis/export/trace/pause_remover.hpp"
#include "record/process.hpp"

namespace tracelet::cli {

using moment = std::chrono::steady_clock::time_point;
inline moment now() noexcept { return std::chrono::steady_clock::now(); }

/// Thrown when a signal asks this command to end.
struct interrupted {
  int signal;
};

/// A line of the shell, which runs with no input and with its output in a file.
class program {
 public:
  /// It starts with its first `resume`, in the environment that there is now.
  program(std::string const& line, std::string const& log, held_signals const& signals);

  /// It does nothing to one that runs, or has ended.
  void resume();
  void stop();

  /// Waits until it has ended with all of its process group, or at most until then.
  bool has_ended_by(moment time);

  pid_t group() const noexcept { return shell_.pid(); }
  std::vector<pause> const& pauses() const noexcept { return pauses_; }
  /// Empty if it has succeeded.
  std::string failure() const;

 private:
  descriptor log_;
  child_process shell_;
  held_signals const* signals_;
  bool has_started_ = false;
  std::optional<int> status_;
  moment ended_;
  std::vector<pause> pauses_;
};

/// Ends all processes below this command when it goes. They get a second to do so in order.
struct descendants_guard {
  descendants_guard();
  descendants_guard(descendants_guard const&) = delete;
  descendants_guard& operator=(descendants_guard const&) = delete;
  ~descendants_guard();
};

}  // namespace tracelet::cli
