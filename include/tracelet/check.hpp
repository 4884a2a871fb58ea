#pragma once

// TRACELET_CHECK with `check_error`, for a file that has core.hpp and catches that.

#include <tracelet/record/check/failure.hpp>
#include <tracelet/record/check/macro.hpp>
