#pragma once

#include <map>

#include "compare/process_tree.hpp"
#include "compare/program.hpp"
#include "record/collect.hpp"

namespace tracelet::cli {

/// Runs two programs, and makes one trace of each.
///
/// A machine's speed changes within a run. So this can give the two short turns, by
/// stopping and continuing them, and take the pauses out of their traces.
class pair_maker {
 public:
  struct job {
    std::string line, trace;
  };
  using jobs = std::array<job, 2>;

  pair_maker(recording_options const& recording, held_signals const& signals);
  pair_maker(pair_maker const&) = delete;
  pair_maker& operator=(pair_maker const&) = delete;
  ~pair_maker();

  /// A folder that is removed with this.
  std::string const& scratch() const noexcept { return scratch_; }

  /// One after the other. Throws if a program fails or leaves no trace, after showing its output.
  void run_apart(jobs const& both, moment deadline);

  /// After `run_apart`. Returns why these two cannot take turns, or nothing if they have.
  std::string run_in_turns(jobs const& both, moment deadline);

  /// The same, by what they were seen to use in the first pair.
  std::string conflict() const { return used_[0].conflict_with(used_[1]); }

  /// Whether the runs apart differ much. Turns disturb the caches, and are worth that only then.
  bool is_noisy() const;

 private:
  std::string parts(std::size_t at) const;
  std::string log(std::size_t at) const;
  program make_program(jobs const& both, std::size_t at) const;
  void show_log(std::size_t at) const;

  recording_options const* recording_;
  held_signals const* signals_;
  std::string scratch_;
  std::array<used_things, 2> used_;
  std::map<std::string, std::vector<std::chrono::nanoseconds>>
      lengths_;  // of each line's runs apart
  bool is_first_ = true;
};

}  // namespace tracelet::cli
