#pragma once

#include <optional>
#include <string>
#include <tracelet/analysis/time_window.hpp>
#include <vector>

#include "output/output_options.hpp"

namespace tracelet::cli {

struct merge_rules {
  time_window window = {};
  std::optional<std::string> marker = {};  // to align by
  bool keeps_pids = false;
  bool names_programs = false;  // and not their files, whose names mean nothing
};

void merge_runs(std::vector<run_files> const& runs, output_options const& output,
                merge_rules const& rules);

}  // namespace tracelet::cli
