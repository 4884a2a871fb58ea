#pragma once

#include <tracelet/tracelet.hpp>

using trace = tracelet::tracer<tracelet::tag<"statics">>;

/// Only the library compiles this one's cold code.
using declared = tracelet::tracer<tracelet::output::json<"declared.json">>;
TRACELET_DECLARE(declared);

[[gnu::visibility("default")]] void library_call();

inline void shared_inline() { TRACELET_SCOPE(trace, "shared inline"); }
