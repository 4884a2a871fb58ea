// A plugin that owns a trace, while the engine's code is in a library that outlives it.

#include <tracelet/core.hpp>

using namespace tracelet;
using trace = tracer<storage::streaming<>, output::binary<"guest.tracelet">>;

extern "C" [[gnu::visibility("default")]] void record_in_guest() {
  TRACELET_SCOPE(trace, "in guest");
}
