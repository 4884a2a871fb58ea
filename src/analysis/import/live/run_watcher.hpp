#pragma once

#include <set>
#include <thread>

#include "analysis/import/live/run_state.hpp"
#include "analysis/import/live/watchable_runs.hpp"
#include "analysis/import/live/watched_run.hpp"

namespace tracelet::analysis {

struct sighting {
  explicit sighting(trace_files const& files) : run(files) { run.read_end(*state); }

  watched_run run;
  std::unique_ptr<run_state> state = std::make_unique<run_state>();
};

/// Chooses, again and again, the runs at a path that are worth watching.
class run_watcher {
 public:
  explicit run_watcher(std::string path) : path_(std::move(path)) {
    std::error_code ignored;
    if (path_ == "-" || std::filesystem::is_other(path_, ignored))
      throw trace_error(input_name(path_) + ": only a file that can be read again can be watched");
  }

  /// Whether the path names one file of a rotation, which the run has left.
  bool is_left_by(sighting const& seen) const {
    return seen.state->is_continued && seen.run.last_file().path == path_;
  }

  /// Whether a program that was shown last is still there, whatever has become of its files.
  bool has_running_program() const {
    return std::any_of(running_.begin(), running_.end(), is_running);
  }

  /// Gives a program that is only starting some time to make its journal.
  void await_start(std::chrono::milliseconds most) {
    auto const has_started = [this] {
      try {
        return !find_runs().empty();
      } catch (trace_error const&) {
        return false;
      }
    };
    for (auto const end = std::chrono::steady_clock::now() + most;
         !has_started() && std::chrono::steady_clock::now() < end;)
      std::this_thread::sleep_for(5 * pause);
  }

  /// Gives `visit` the runs that go on, or else the newest. False if those that it had have left
  /// nothing to watch.
  ///
  /// Files that are rotated away, or removed at the program's end, may go at any moment. One look
  /// may then miss them all, or make `visit` throw. So there are several, and many while the
  /// program is known to run.
  bool look(std::invocable<std::vector<sighting> const&> auto visit) {
    for (int tries = 1;; ++tries) {
      bool const is_last_try = tries >= (has_running_program() ? 500 : 5);
      try {
        std::vector<sighting> const runs = find_runs();
        if (!runs.empty() && (is_last_try || is_certain(*runs[0].state))) {
          visit(runs);
          remember(runs);
          return true;
        }
      } catch (trace_error const&) {
        if (is_last_try) throw;
      }
      if (is_last_try) return false;
      std::this_thread::sleep_for(pause);
    }
  }

 private:
  static constexpr std::chrono::milliseconds pause{4};

  /// A file that was continued may have been the newest only when the files were listed.
  static bool is_certain(run_state const& run) { return run.goes_on() || !run.is_continued; }

  void remember(std::vector<sighting> const& runs) {
    running_.clear();
    for (sighting const& each : runs) {
      shown_.insert(each.state->program);
      if (each.state->is_alive()) running_.push_back(each.state->pid());
    }
  }

  std::vector<sighting> find_runs() {
    std::vector<sighting> found;
    for (trace_files const& files : watchable_runs(path_)) {
      sighting const& next = found.emplace_back(files);
      has_seen_process_ = has_seen_process_ || next.state->is_alive();
    }
    for (sighting const& each : found) {
      if (has_seen_process_) each.state->trust_process_list();
    }
    auto const goes_on = [](sighting const& each) { return each.state->goes_on(); };
    if (std::any_of(found.begin(), found.end(), goes_on)) {
      std::erase_if(found, std::not_fn(goes_on));
      return found;
    }
    // What an earlier crash left does not stand for a program that was running.
    std::erase_if(found, [&](sighting const& each) {
      return !shown_.empty() && !shown_.contains(each.state->program);
    });
    if (found.size() > 1) found.erase(found.begin() + 1, found.end());
    if (found.empty() && shown_.empty()) refuse();
    return found;
  }

  [[noreturn]] void refuse() const {
    std::error_code ignored;
    bool const is_folder = std::filesystem::is_directory(path_, ignored);
    throw trace_error(path_ + (is_folder ? ": this folder holds no journal or .tracelet file"
                                         : ": there is no journal or .tracelet file to watch; "
                                           "for a finished trace, try summary --last 5s"));
  }

  std::string path_;
  std::set<std::string> shown_;        // the programs
  std::vector<std::int64_t> running_;  // their pids
  bool has_seen_process_ = false;
};

}  // namespace tracelet::analysis
