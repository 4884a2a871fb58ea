// Every macro, in plain functions and in templates. run.sh puts other headers around this file's,
// and has nvcc take it for a .cu file.

#include <tracelet/tracelet.h>

#include <tracelet/tracelet.hpp>

#ifdef LATER_HEADERS
#include LATER_HEADERS
#endif

#ifdef __CUDACC__
__global__ void scale(float* values) { values[threadIdx.x] *= 2; }
#endif

using namespace tracelet;

void in_other_file();

#define EVERY_MACRO(T)                                                         \
  float const values[] = {1, 2};                                               \
  TRACELET_FUNCTION(T);                                                        \
  TRACELET_THREAD_NAME(T, "main");                                             \
  TRACELET_SCOPE(T, "scope", arg<"values">(values), flow_out(1));              \
  TRACELET_SCOPE_DYNAMIC(T, with_id("dynamic", 1));                            \
  TRACELET_SPAN_DYNAMIC(named, T, T::intern("interned"));                      \
  TRACELET_SPAN(span, T, "span", arg<"nested">(fields(arg<"a">(1))));          \
  TRACELET_ANNOTATE(span, arg<"text">("more"));                                \
  TRACELET_NEXT(span, "next");                                                 \
  TRACELET_ASYNC(async, T, "async");                                           \
  TRACELET_ANNOTATE(named, part_of(span.context()), part_of(async.context())); \
  TRACELET_INSTANT(T, "instant");                                              \
  TRACELET_COUNTER(T, "counter", 1);                                           \
  TRACELET_VALUE(T, "value", tensor(values, {2}));                             \
  TRACELET_ALLOC(T, "pool", 8);                                                \
  TRACELET_FREE(T, "pool", 8);                                                 \
  track<T> const device("device", 0);                                          \
  TRACELET_TRACK_SPAN(device, "kernel", 1, 2);                                 \
  TRACELET_CHECK(values[0] == 1, "got ", values);                              \
  T::step()

using trace = tracer<>;
using gpu = category<trace, "gpu">;
using chosen = tracer<tag<"chosen">, storage::ring<>, filter::categories<"", "kept">,
                      output::tee<output::binary<"chosen.tracelet">, output::perfetto<>>>;
using left_out = category<chosen, "left out", level::debug>;

void with_default() { EVERY_MACRO(trace); }
void with_category() { EVERY_MACRO(gpu); }
void with_chosen() { EVERY_MACRO(chosen); }
void with_left_out() { EVERY_MACRO(left_out); }
void with_null() { EVERY_MACRO(null_tracer); }

template <class T>
void with_any() {
  EVERY_MACRO(T);
}

TRACELET_DEFINE_C(trace);

int main() {
  TRACELET_C_SCOPE("c", "from C");
  trace::set_output("default.json");
  with_default();
  with_category();
  with_chosen();
  with_left_out();
  with_null();
  with_any<gpu>();
  with_any<null_tracer>();
  in_other_file();
}
