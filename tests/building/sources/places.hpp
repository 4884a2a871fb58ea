#pragma once

#include <tracelet/tracelet.hpp>

using trace = tracelet::tracer<>;
TRACELET_DECLARE(trace);

inline void in_two_files() { TRACELET_SCOPE(trace, "inline"); }
void other_file();
