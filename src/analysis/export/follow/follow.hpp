#pragma once

#include "analysis/export/follow/incident_folder.hpp"
#include "analysis/queries/slowest/slow_calls.hpp"

namespace tracelet::analysis {

struct follow_order {
  std::string path;  // as for `top`
  summary_options options;
  slow_search search;  // with `above_ns`. Its `most` holds for each look.
  std::optional<incident_folder> folder;
};

/// Looks at running programs until they end, and gives `show` the calls that have become slow since
/// the last look, in the order of their ends. That may be none. It stops early if `show` returns
/// false.
void follow_slow_calls(follow_order const& order, listener& out,
                       std::function<bool(std::vector<slow_call> const&)> const& show);

}  // namespace tracelet::analysis
