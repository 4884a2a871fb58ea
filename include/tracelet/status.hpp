#pragma once

// A released path.
#include <tracelet/base/status.hpp>
