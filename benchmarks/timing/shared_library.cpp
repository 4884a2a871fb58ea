#include "timing/tracelet_spans.hpp"

bench::figures bench::spans_in_shared_library() {
  using trace = counted<tracelet::tag<"library">>;
  return spans<trace, traced_calls<trace>>();
}
