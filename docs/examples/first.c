#include <tracelet/tracelet.h>

static void run(char const* op, int64_t const shape[2]) {
  tracelet_span span = tracelet_begin("op", op); /* a category, and a name known at run time */
  tracelet_arg_ints(span, "shape", shape, 2);
  tracelet_end(span);
}

int main(void) {
  int64_t const shape[2] = {64, 8};
  TRACELET_C_BEGIN(step, "graph", "step"); /* declares `step`, with a constant name */
  run("matmul", shape);
  tracelet_end(step);
  return 0; /* at exit: writes the trace and prints its path */
}
