// The macros, arguments and policies alone, for files that only record. One file of the program
// must hold the engine: see TRACELET_IMPLEMENT in docs/install.md.

#ifndef TRACELET_DECLARATIONS_ONLY
#define TRACELET_DECLARATIONS_ONLY
#endif

#include <tracelet/base/language.hpp>
#include <tracelet/recording.hpp>

#if defined(TRACELET_IMPLEMENT) && !defined(TRACELET_DISABLE)
#include <tracelet/runtime/implement.hpp>
#endif
