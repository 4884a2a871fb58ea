#include "calls.h"

#include "every_call.h"

int calls_from_c(void) {
  every_call("C");
  return evaluated;
}
