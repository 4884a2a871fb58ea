#pragma once

#include <tracelet/analysis/summary_options.hpp>
#include <tracelet/output/byte_sink.hpp>

#include "input/run_files.hpp"

namespace tracelet::cli {

/// Writes CSV with a row for each selected span, in two passes.
void write_flat_csv(run_files const& run, summary_options const& selection, byte_sink& out);

}  // namespace tracelet::cli
