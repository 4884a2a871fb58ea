#include "calls.h"

int main(void) { return calls_from_c() + calls_from_cxx11(); }
