#pragma once

#include "analysis/queries/slowest/path_tree.hpp"

namespace tracelet::analysis {

/// How a slow call's spans of one path differ from a typical call's.
struct path_contrast {
  std::string name;
  path_figures slow, typical;

  double excess_ns() const noexcept { return slow.time_ns - typical.time_ns; }
};

struct diagnosis {
  std::string_view cause;  // tracer, lock, blocked, preempted, faults, work or unknown
  std::string evidence;
  bool lacks_usage = false;
};

/// `chain` leads from the path that holds the excess up to the call itself. The first that has
/// evidence decides.
diagnosis diagnose(std::vector<path_contrast> const& chain);

}  // namespace tracelet::analysis
