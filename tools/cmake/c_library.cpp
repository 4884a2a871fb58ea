// The source of tracelet::c: the C functions, for the default tracer.

#define TRACELET_DETAIL_ALL_FORMATS
#include <tracelet/tracelet.hpp>

TRACELET_DEFINE_C(tracelet::tracer<>);
