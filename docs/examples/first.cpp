#include <tracelet/tracelet.hpp>

using trace = tracelet::tracer<>;  // or tracelet::null_tracer, and all of this vanishes

void multiply(int rows) { TRACELET_SCOPE(trace, "multiply", tracelet::arg<"rows">(rows)); }

int main() { multiply(64); }  // at exit: writes the trace and prints its path
