// The header comes twice, as it would with a precompiled one.
#define TRACELET_DECLARATIONS_ONLY
#include <tracelet/tracelet.hpp>

#define TRACELET_IMPLEMENT
#include <tracelet/tracelet.hpp>  // NOLINT(readability-duplicate-include)
