// Linked with checks.cpp, which is built with other settings.

#include <tracelet/tracelet.hpp>

namespace {

using trace = tracelet::tracer<>;

struct witness {
  witness() { TRACELET_SCOPE(trace, "other_settings"); }
} const at_start;

}  // namespace
