#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <map>
#include <string>
#include <tracelet/analysis/spans/span_groups.hpp>
#include <utility>
#include <vector>

#include "diff/trimmed_sample.hpp"

namespace tracelet::cli {

/// One side of a comparison: a few figures for each name in each of some repeated runs.
class diff_side {
 public:
  struct name_in_run {
    std::uint64_t calls;
    std::int64_t self_ns;
    trimmed_sample durations_ns;
  };
  /// Only the runs that have the name.
  using name_runs = std::vector<name_in_run>;
  /// A name, and whether its spans are async.
  using key = std::pair<std::string, bool>;

  void add_run(span_groups const& run) { add_run(run, run.grain_ns()); }

  template <class Groups>
  requires std::same_as<std::iter_value_t<decltype(std::declval<Groups>().begin())>, span_group>
  void add_run(Groups const& run, double grain_ns) {
    for (span_group const& group : run) {
      names_[{group.name, group.async}].push_back(
          {group.durations_ns.size(), group.self_ns, trimmed_sample(group.durations_ns)});
    }
    grain_ns_ = std::max(grain_ns_, grain_ns);
    ++runs_;
  }

  std::map<key, name_runs> const& names() const noexcept { return names_; }
  std::size_t runs() const noexcept { return runs_; }
  /// That of the coarsest clock.
  double grain_ns() const noexcept { return grain_ns_; }

 private:
  std::map<key, name_runs> names_;
  std::size_t runs_ = 0;
  double grain_ns_ = 0;
};

}  // namespace tracelet::cli
