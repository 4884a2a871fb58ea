#pragma once

#include <map>

#include "analysis/queries/diff/trimmed_sample.hpp"
#include "analysis/queries/span_groups.hpp"

namespace tracelet::analysis {

/// One side of a comparison: a few figures for each name in each of some repeated runs.
class diff_side {
 public:
  using key = std::pair<std::string, span_place>;

  /// A run's calls of a name are cut into so many slices, in their order, unless they are few.
  static constexpr std::size_t slices = 64, calls_to_slice = 16;

  struct name_in_run {
    std::size_t run;
    std::uint64_t calls;
    std::int64_t total_ns, self_ns;
    trimmed_sample typical_ns, all_ns;
    std::int64_t own_ns;  // its self time, and that of the spans in it that are not compared
    std::vector<float> slice_ns;  // the typical call of each
  };

  struct name_runs {
    std::vector<name_in_run> runs;      // only those that have the name
    std::optional<std::string> parent;  // of most of its calls
  };

  struct run_facts {
    std::uint64_t steps = 0;
    place_times outside = {};  // the lanes' time in no span that is compared
  };

  void add_run(grouping& rows);

  /// The same in steps, for spans that do not nest.
  void add(span_group const& group);
  void end_run(double grain_ns, run_facts const& facts);

  std::map<key, name_runs> const& names() const noexcept { return names_; }
  std::size_t runs() const noexcept { return facts_.size(); }
  run_facts const& facts(std::size_t run) const noexcept { return facts_[run]; }
  /// These two are of all runs together.
  std::size_t spans() const noexcept { return spans_; }
  place_times const& wholes() const noexcept { return wholes_; }
  /// That of the coarsest clock.
  double grain_ns() const noexcept { return grain_ns_; }

 private:
  /// Finds the parents and the own times of the run that is being added.
  place_times add_nesting(grouping& rows);

  std::map<key, name_runs> names_;
  std::vector<run_facts> facts_;
  place_times wholes_;
  std::size_t spans_ = 0;
  double grain_ns_ = 0;
};

}  // namespace tracelet::analysis
