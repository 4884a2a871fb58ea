// The source of tracelet::c: the C functions, for the default tracer.

#include <tracelet/tracelet.hpp>

TRACELET_DEFINE_C(tracelet::tracer<>);
