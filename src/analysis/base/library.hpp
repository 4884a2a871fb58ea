#pragma once

// What nearly every file of the library uses.
#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tracelet/base/text.hpp>
#include <tracelet/event/event_sink.hpp>
#include <tracelet/event/thread_key.hpp>
#include <utility>
#include <vector>

namespace tracelet::analysis {

// The library is built with the recorder, and so may use its internals.
using namespace detail;

}  // namespace tracelet::analysis
