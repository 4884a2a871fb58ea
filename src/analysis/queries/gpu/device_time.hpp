#pragma once

#include <tracelet/analysis/summary_options.hpp>

#include "analysis/queries/gpu/device_work.hpp"

namespace tracelet::analysis {

/// Writes a trace of device time alone. Each host span that launched work becomes a span as long as
/// that work, with the kernels and copies as its leaves.
void write_device_time(device_work const& work, event_sink& out);

/// What is left of a selection for such a trace, whose times are no longer the real ones.
summary_options selection_of_device_time(summary_options selection);

}  // namespace tracelet::analysis
