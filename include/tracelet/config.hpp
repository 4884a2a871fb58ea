#pragma once

// A released path.
#include <tracelet/base/settings.hpp>
