#include "calls.h"
#include "every_call.h"

static_assert(__cplusplus == 201103L, "this file is about C++11");

int calls_from_cxx11() {
  every_call("C++11");
  return evaluated;
}
