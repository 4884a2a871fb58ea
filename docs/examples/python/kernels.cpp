// A Python extension whose spans nest under Python's, since both use the default tracer.

#include <nanobind/nanobind.h>

#include <cmath>
#include <tracelet/tracelet.hpp>

using trace = tracelet::tracer<>;

namespace {

double attention(int tokens) {
  TRACELET_SCOPE(trace, "attention", tracelet::arg<"tokens">(tokens));
  double sum = 0;
  for (int i = 0; i < tokens * tokens; ++i) sum += std::exp(-i * 1e-6);
  return sum;
}

}  // namespace

NB_MODULE(kernels, module) { module.def("attention", &attention); }
