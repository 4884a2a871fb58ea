#define BUILDING_LIBRARY
#include "library.hpp"

// After tracelet here, and before it in host.cpp.
#include <windows.h>

TRACELET_DEFINE(kept);
TRACELET_DEFINE(streamed);

namespace {

struct farewell {
  ~farewell() {
    if (is_wanted) TRACELET_INSTANT(kept, "library destructor");
  }
  bool is_wanted = false;
} at_unload;

}  // namespace

void record_kept() {
  TRACELET_SCOPE(kept, "in library");
  at_unload.is_wanted = true;
}

void record_streamed() { TRACELET_SCOPE(streamed, "in library"); }
