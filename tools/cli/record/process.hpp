#pragma once

#include <sys/types.h>
#include <chrono>
#include <csignal>

#include "common/subcommand.hpp"

namespace tracelet::cli {

/// A file descriptor, which no program inherits unless it is told to.
class descriptor {
 public:
  explicit descriptor(int number = -1) noexcept : number_(number) {}
  descriptor(descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  descriptor& operator=(descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~descriptor();

  static descriptor create(std::string const& path);

  int number() const noexcept { return number_; }

 private:
  int number_;
};

struct pipe_ends {
  pipe_ends();

  descriptor in, out;  // to read from, and to write to
};

/// While it lives, the signals that are meant for the program wait to be taken by `wait_for`.
class held_signals {
 public:
  held_signals();
  held_signals(held_signals const&) = delete;
  held_signals& operator=(held_signals const&) = delete;
  ~held_signals();

  /// In a child: as they were.
  void restore() const noexcept;

  /// Passes signals on until the process ends, and returns its status as `waitpid` gives it.
  int wait_for(pid_t program) const;

  /// Waits for one at most this long. Returns it if it asks this command to end, and otherwise 0.
  int take(std::chrono::nanoseconds most) const noexcept;

 private:
  sigset_t held_{}, before_{};
  struct sigaction child_action_ {};
};

/// Ends this command as that signal would, but with no core. Returns only if it is blocked.
exit_status end_by_signal(int signal);

/// Another program. It is made at once, so that its pid is known, but does nothing until `start`.
class child_process {
 public:
  struct setting {
    std::vector<std::string> words;  // never through a shell
    int out = -1, err = -1;          // in place of ours
    std::vector<int> inherited = {};
    bool is_apart = false;  // from the terminal's signals, and it ends with this command
    held_signals const* signals = nullptr;
  };

  explicit child_process(setting const& how);
  child_process(child_process const&) = delete;
  child_process& operator=(child_process const&) = delete;

  pid_t pid() const noexcept { return pid_; }

  /// 0, or the `errno` with which the program could not be run.
  int start();

  /// As `waitpid` gives it.
  int wait() const;

 private:
  pipe_ends go_, failure_;
  pid_t pid_;
};

}  // namespace tracelet::cli
