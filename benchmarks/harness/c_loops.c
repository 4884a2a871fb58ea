#include "harness/c_loops.h"

#include <stdio.h>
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

/* As a runtime has them. With only one, the CPU would foresee every step of a search. */
enum { operator_count = 256 };
static char texts[operator_count][32];
static tracelet_name names[operator_count];

static void name_operators(void) {
  if (names[0] != NULL) return;
  for (int i = 0; i < operator_count; ++i) {
    snprintf(texts[i], sizeof texts[i], "operator %07d", i);
    names[i] = tracelet_intern(texts[i]);
  }
}

void copied_c_operators(int64_t count) {
  name_operators();
  for (int64_t i = 0; i < count; ++i) {
    tracelet_span const span = tracelet_begin("operator", texts[(uint64_t)i % operator_count]);
    unknown_work();
    tracelet_end(span);
  }
}

void interned_c_operators(int64_t count) {
  name_operators();
  for (int64_t i = 0; i < count; ++i) {
    tracelet_span const span = tracelet_begin("operator", names[(uint64_t)i % operator_count]);
    unknown_work();
    tracelet_end(span);
  }
}

void c_operators_with_argument(int64_t count) {
  name_operators();
  for (int64_t i = 0; i < count; ++i) {
    tracelet_span const span = tracelet_begin("operator", names[(uint64_t)i % operator_count]);
    tracelet_arg_int(span, "rows", i);
    unknown_work();
    tracelet_end(span);
  }
}
