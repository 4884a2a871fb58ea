// Compiled without nvcc. It must record into the traces of every_macro.cpp.

#include <tracelet/core.hpp>

using namespace tracelet;

using chosen = tracer<tag<"chosen">, storage::ring<>, filter::categories<"", "kept">,
                      output::tee<output::binary<"chosen.tracelet">, output::perfetto<>>>;

void in_other_file() {
  TRACELET_SCOPE(tracer<>, "other file");
  TRACELET_SCOPE(chosen, "other file");
}
