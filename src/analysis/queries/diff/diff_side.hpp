#pragma once

#include <map>
#include "analysis/queries/span_groups.hpp"

#include "analysis/queries/diff/trimmed_sample.hpp"

namespace tracelet::analysis {

/// One side of a comparison: a few figures for each name in each of some repeated runs.
class diff_side {
 public:
  struct name_in_run {
    std::size_t run;
    std::uint64_t calls;
    std::int64_t total_ns, self_ns;
    trimmed_sample durations_ns;
  };
  /// Only the runs that have the name.
  using name_runs = std::vector<name_in_run>;
  using key = std::pair<std::string, span_place>;

  void add_run(grouping& rows) {
    span_groups run;
    run.add(rows);
    for (span_group const& group : run) add(group);
    wholes_.add(run.wholes());
    end_run(run.grain_ns());
  }

  /// The same in steps.
  void add(span_group const& group) {
    if (group.place == span_place::nowhere) return;
    names_[{std::string(group.name), group.place}].push_back(
        {runs_, group.durations.size(), group.covered.total_ns, group.self_ns,
         trimmed_sample(group.durations.sorted())});
    spans_ += group.durations.size();
  }

  void end_run(double grain_ns) noexcept {
    grain_ns_ = std::max(grain_ns_, grain_ns);
    ++runs_;
  }

  std::map<key, name_runs> const& names() const noexcept { return names_; }
  std::size_t runs() const noexcept { return runs_; }
  /// These two are of all runs together.
  std::size_t spans() const noexcept { return spans_; }
  place_times const& wholes() const noexcept { return wholes_; }
  /// That of the coarsest clock.
  double grain_ns() const noexcept { return grain_ns_; }

 private:
  std::map<key, name_runs> names_;
  place_times wholes_;
  std::size_t runs_ = 0, spans_ = 0;
  double grain_ns_ = 0;
};

}  // namespace tracelet::analysis
