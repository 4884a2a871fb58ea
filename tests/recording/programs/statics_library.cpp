#include "statics.hpp"

TRACELET_DEFINE(declared);

namespace {

struct witness {
  witness() { TRACELET_SCOPE(trace, "library constructor"); }
  ~witness() { TRACELET_SCOPE(trace, "library destructor"); }
} const in_library;

}  // namespace

void library_call() {
  TRACELET_SCOPE(trace, "library");
  TRACELET_SCOPE(declared, "declared in library");
  shared_inline();
}
