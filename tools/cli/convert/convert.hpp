#pragma once

#include <tracelet/analysis/summary_options.hpp>

#include "output/output_options.hpp"

namespace tracelet::cli {

void convert_run(run_files const& run, output_options const& output,
                 summary_options const& selection);

}  // namespace tracelet::cli
