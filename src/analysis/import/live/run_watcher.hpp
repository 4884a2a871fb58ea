#pragma once

#include <set>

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
      throw trace_error(input_name(path_) + ": top needs a file that it can read again");
  }

  /// Whether the path names one file of a rotation, which the run has left.
  bool is_left_by(sighting const& seen) const {
    return seen.state->is_continued && seen.run.last_path() == path_;
  }

  /// Whether a program that was shown last is still there, whatever has become of its files.
  bool has_running_program() const {
    return std::any_of(running_.begin(), running_.end(), is_running);
  }

  /// After they were shown.
  void follow(std::vector<sighting> const& runs) {
    running_.clear();
    for (sighting const& each : runs) {
      shown_.insert(each.state->program);
      if (each.state->is_alive()) running_.push_back(each.state->pid());
    }
  }

  /// Those that go on, or else the newest. None if those that were shown have left nothing to
  /// watch.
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

 private:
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
