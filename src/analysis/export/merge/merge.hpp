#pragma once

#include "analysis/export/trace/trace_target.hpp"

namespace tracelet::analysis {

struct merge_rules {
  time_window window = {};
  std::optional<std::string> marker = {};  // to align by
  bool keeps_pids = false;
  bool names_programs = false;  // and not their files, whose names mean nothing
};

void merge_runs(std::vector<run_files> const& runs, trace_target const& target,
                merge_rules const& rules, listener& out);

/// Throws if `output` is more likely one more input than the result of an earlier merge.
void require_no_input_at(std::string const& output, std::vector<run_files> const& runs);

}  // namespace tracelet::analysis
