#pragma once

#include <tracelet/base/text.hpp>
#include <tracelet/event/event_sink.hpp>

namespace tracelet::analysis {

// The library is built with the recorder, and so may use its internals.
using namespace detail;

}  // namespace tracelet::analysis
