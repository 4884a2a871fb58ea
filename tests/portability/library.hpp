#pragma once

#include <tracelet/tracelet.hpp>

#include "names.hpp"

// A Windows DLL that owns two traces, and shares them with its host.

#ifdef BUILDING_LIBRARY
#define LIBRARY_API __declspec(dllexport)
#else
#define LIBRARY_API __declspec(dllimport)
#endif

using kept = tracelet::tracer<tracelet::output::json<"kept.json">>;
using streamed =
    tracelet::tracer<tracelet::storage::streaming<65536, tracelet::when_full::wait>, names>;
TRACELET_DECLARE(kept, LIBRARY_API);
TRACELET_DECLARE(streamed, LIBRARY_API);

extern "C" LIBRARY_API void record_kept();
extern "C" LIBRARY_API void record_streamed();
