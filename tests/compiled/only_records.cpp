#include <tracelet/core.hpp>

using trace = tracelet::tracer<>;

bool record_elsewhere() {
  float const values[] = {1, 2};
  TRACELET_SCOPE(trace, "elsewhere", tracelet::arg<"values">(values));
  TRACELET_VALUE(trace, "tensor", tracelet::tensor(values, {2}));
  trace::step();
  return trace::set_filter("") && trace::dump("dumped.json") && trace::measure().span_ns > 0;
}
