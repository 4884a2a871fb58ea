#pragma once

#include "analysis/base/library.hpp"

namespace tracelet::cli {

// The command is built with the reading library, and so may use its internals.
using namespace analysis;

}  // namespace tracelet::cli
