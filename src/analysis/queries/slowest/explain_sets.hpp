#pragma once

#include "analysis/queries/slowest/call_context.hpp"
#include "analysis/queries/slowest/call_sets.hpp"

namespace tracelet::analysis {

/// For each set, after `choose_calls`. It reads the input again for arguments that the model lacks.
std::vector<slow_calls> explain_sets(trace_input& input, call_context const& context,
                                     std::vector<call_set*> const& sets, slow_search const& search);

}  // namespace tracelet::analysis
