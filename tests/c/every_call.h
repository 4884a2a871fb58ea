/* The body of both functions of calls.h. */

#pragma once

#include <tracelet/tracelet.h>

static int evaluated = 0;

static char const* counted(char const* text) {
  ++evaluated;
  return text;
}

static void every_call(char const* unused_when_disabled) {
  int64_t const shape[2] = {2, -3};
  tracelet_clear();
  TRACELET_C_SCOPE("graph", "scope");
  TRACELET_C_BEGIN(constant, "graph", "constant");
  tracelet_span const span = tracelet_begin(counted("op"), counted("run-time"));
  tracelet_span const request = tracelet_async("net", counted("request"));
  tracelet_name const interned = tracelet_intern(counted("interned"));

  tracelet_arg_int(span, counted("rows"), -7);
  tracelet_arg_real(span, counted("scale"), 0.5);
  tracelet_arg_text(constant, counted("language"), unused_when_disabled);
  tracelet_arg_ints(request, counted("shape"), shape, 2);
  tracelet_end(span);
  tracelet_end(tracelet_begin("op", interned));
  tracelet_instant("op", counted("instant"));
  tracelet_counter("op", counted("counter"), 3);
  tracelet_value("op", counted("value"), 1.5);
  tracelet_end(constant);
  tracelet_usage_end(tracelet_usage_begin(request));
  tracelet_end(request);
  tracelet_part_of(request, tracelet_context(request));
  tracelet_part_of_all(request, NULL, 0); /* NOLINT(modernize-use-nullptr): it is also C */

  tracelet_thread_name(counted("worker"));
  tracelet_set_metadata(counted("model"), "tiny");
  tracelet_set_output(counted("other.json"));
  tracelet_set_schedule(counted(""));
  tracelet_reserve(4096);
  tracelet_stop();
  tracelet_handle_signals();
  if (tracelet_recording()) tracelet_shutdown();
  tracelet_instant("op", "while off");
  tracelet_tensor("op", "while off", shape, "i64", 0, shape, shape);
  tracelet_start();
  tracelet_step();
  tracelet_set_filter(counted(""));
  tracelet_dump(counted("dump.json"));
}
