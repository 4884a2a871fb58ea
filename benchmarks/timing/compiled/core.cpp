#include <tracelet/core.hpp>

using trace = tracelet::tracer<>;

void multiply(int rows) { TRACELET_SCOPE(trace, "multiply", tracelet::arg<"rows">(rows)); }
