#include "harness/c_loops.h"

#include <tracelet/tracelet.h>

static inline void unknown_work(void) { __asm__ volatile("" : : : "memory"); }

void constant_c_spans(int64_t count) {
  for (int64_t i = 0; i < count; ++i) {
    TRACELET_C_BEGIN(span, "op", "constant");
    unknown_work();
    tracelet_end(span);
  }
}

void named_c_spans(int64_t count) {
  for (int64_t i = 0; i < count; ++i) {
    tracelet_span const span = tracelet_begin("op", "sixteen bytes ..");
    unknown_work();
    tracelet_end(span);
  }
}
