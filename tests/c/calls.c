#include "calls.h"

#include "every_call.h"

/* Such a function may use nothing that is static. */
inline void with_external_linkage(void) { tracelet_end(tracelet_begin("op", "inline")); }

int calls_from_c(void) {
  every_call("C");
  return evaluated;
}
