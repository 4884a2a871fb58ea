// The program whose size and instructions are counted, against itself with TRACELET_DISABLE.

#include <tracelet/core.hpp>

#include "board.hpp"

#ifndef CLOCK
#define CLOCK systick
#endif

using trace =
    tracelet::tracer<tracelet::storage::image<4096>, tracelet::clock::CLOCK<board::hertz>>;

int volatile result = 0;

void run() {
  for (int i = 0; i < 300; ++i) {
    TRACELET_SCOPE(trace, "layer", tracelet::arg<"i">(i));
    result = i;
  }
  TRACELET_INSTANT(trace, "done");
}

void on_systick() {}
void on_timer() {}
void on_fault() {}
