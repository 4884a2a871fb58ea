// All that a file needs to record, and quick to compile. One file of the program must hold the
// engine: see TRACELET_IMPLEMENT in docs/install.md.

#ifndef TRACELET_DECLARATIONS_ONLY
#define TRACELET_DECLARATIONS_ONLY
#endif

#include <tracelet/base/language.hpp>
#include <tracelet/recording.hpp>

// These builds have no engine to report a failed check.
#if defined(TRACELET_DISABLE) || TRACELET_DETAIL_CORTEX_M
#include <tracelet/check.hpp>
#elif defined(TRACELET_IMPLEMENT)
#include <tracelet/tracelet.hpp>
#endif
