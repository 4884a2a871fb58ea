// The source of tracelet::compiled: the engine of all tracers, compiled once.

#define TRACELET_IMPLEMENT
#include <tracelet/tracelet.hpp>
