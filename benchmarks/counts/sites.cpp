// 100 functions with a span each, and 100 more under BENCH_MORE_SITES. Only the sizes of the
// objects matter: the difference between two leaves out the tracer's own code.

#include <tracelet/tracelet.hpp>

#include "harness/repeat.hpp"

using trace = tracelet::tracer<>;

// It may throw, so a span needs its end twice.
int work(int input);

#define BENCH_SITE(n)                      \
  int function_##n(int input) {            \
    TRACELET_SCOPE(trace, "operator_" #n); \
    return work(input) + (n);              \
  }

BENCH_100(BENCH_SITE, 2)
#ifdef BENCH_MORE_SITES
BENCH_100(BENCH_SITE, 3)
#endif
