#include "compare/program.hpp"

#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <thread>
#include <tracelet/platform/process.hpp>
#include <tracelet/platform/time.hpp>

#include "analysis/base/notes.hpp"
#include "compare/process_tree.hpp"

namespace tracelet::cli {
namespace {

using namespace std::chrono_literals;

std::int64_t wall_ns() { return static_cast<std::int64_t>(platform::wall_ns()); }

}  // namespace

program::program(std::string const& line, std::string const& log, held_signals const& signals)
    : log_(descriptor::create(log)),
      shell_({.words = {"/bin/sh", "-c", "exec </dev/null; " + line},
              .out = log_.number(),
              .err = log_.number(),
              .is_apart = true,
              .signals = &signals}),
      signals_(&signals) {}

void program::resume() {
  if (std::exchange(has_started_, true)) {
    if (pauses_.empty() || pauses_.back().to_ns != 0) return;
    pauses_.back().to_ns = wall_ns();
    ::kill(-group(), SIGCONT);
  } else if (int const error = shell_.start(); error != 0) {
    throw trace_error(fmt::format("/bin/sh: {}", platform::error_text(error)));
  }
}

void program::stop() {
  ::kill(-group(), SIGSTOP);
  pauses_.push_back({wall_ns(), 0});
}

bool program::has_ended_by(moment time) {
  for (;;) {
    int status = 0;
    pid_t const ended = ::waitpid(-group(), &status, WNOHANG);
    if (ended == group()) {
      status_ = status;
      ended_ = now();
    }
    if (ended > 0) continue;
    // Children that outlive it may still be writing their traces, but a daemon never ends.
    if (status_ && (ended < 0 || *status_ != 0 || now() > ended_ + 3s)) return true;
    if (now() >= time) return false;
    if (int const signal = signals_->take(std::min<std::chrono::nanoseconds>(time - now(), 1s));
        signal != 0)
      throw interrupted{signal};
  }
}

std::string program::failure() const {
  if (!status_) return "did not end in time; a longer --max-time may help";
  if (WIFSIGNALED(*status_)) return fmt::format("was ended by the signal {}", WTERMSIG(*status_));
  return *status_ != 0 ? fmt::format("failed with the status {}", WEXITSTATUS(*status_)) : "";
}

descendants_guard::descendants_guard() { ::prctl(PR_SET_CHILD_SUBREAPER, 1); }

descendants_guard::~descendants_guard() {
  auto const is_any_left = [] {
    pid_t ended = 0;
    while ((ended = ::waitpid(-1, nullptr, WNOHANG)) > 0) continue;
    return ended == 0;
  };
  auto const send = [](int signal) {
    for (pid_t const process : descendants()) ::kill(process, signal);
  };
  if (!is_any_left()) return;
  send(SIGTERM);
  send(SIGCONT);
  // One that outlasts this is another user's, or stuck in the kernel.
  for (moment const start = now(); is_any_left() && now() < start + 6s;
       std::this_thread::sleep_for(5ms)) {
    if (now() > start + 1s) send(SIGKILL);
  }
}

}  // namespace tracelet::cli
