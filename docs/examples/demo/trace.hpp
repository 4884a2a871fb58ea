#pragma once

#include <tracelet/tracelet.hpp>

namespace demo {

// With tracelet::null_tracer here, the program is the same as one that was never traced.
using trace = tracelet::tracer<tracelet::output::json<"trace-demo.json">>;

using serving = tracelet::category<trace, "serving">;
using layers = tracelet::category<trace, "layer">;
using operators = tracelet::category<trace, "operator">;

using tracelet::arg;

}  // namespace demo
