#pragma once

#include <tracelet/base/text.hpp>

namespace tracelet::cli {

// The command is built with the library, and so may use its internals.
using namespace detail;

}  // namespace tracelet::cli
