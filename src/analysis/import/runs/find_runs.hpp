#pragma once

#include "analysis/base/notes.hpp"
#include "analysis/import/runs/run_files.hpp"

// From the paths that a user gives to the traces that they mean.

namespace tracelet::analysis {

/// What becomes of a folder's run whose output a later one had too.
enum class earlier_runs { left_out, kept };

/// For a file, itself or the journal that stands for it, and for a folder its traces, by name.
/// Throws if a folder has none, or if "-" is given twice.
std::vector<run_files> runs_at(std::vector<std::string> const& paths, listener& out,
                               earlier_runs earlier = earlier_runs::left_out);

/// The same as one trace: the newest run, with all its processes. Throws if that cannot be told.
run_files one_run_at(std::string const& path, listener& out);

/// Throws if "-" is given twice.
void require_one_standard_input(std::vector<std::string> const& paths);

}  // namespace tracelet::analysis
