#pragma once

#include <tracelet/tracelet.hpp>

// A ring, because that also hooks the end of each thread.
using trace = tracelet::tracer<tracelet::storage::ring<>>;
