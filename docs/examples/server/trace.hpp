#pragma once

#include <tracelet/tracelet.hpp>

// The server either streams all that it does, or keeps its last moments in a file that a crash
// leaves behind.
#ifdef FLIGHT_RECORDER
using storage = tracelet::storage::mapped<>;
#else
using storage = tracelet::storage::streaming<>;
#endif

using trace = tracelet::tracer<storage, tracelet::output::binary<"logs/server.tracelet">>;
