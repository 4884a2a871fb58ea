// The whole engine, for a program.cpp or recorder.cpp that has only declarations.

#define TRACELET_IMPLEMENT
#include <tracelet/core.hpp>
