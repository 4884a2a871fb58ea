// SysTick is started afresh with another period, as an RTOS does, between two equal waits.

#include <tracelet/core.hpp>

#include "board.hpp"

namespace {

using trace =
    tracelet::tracer<tracelet::storage::image<4096>, tracelet::clock::systick<board::hertz>>;

void wait() {
  TRACELET_SCOPE(trace, "wait");
  for (int volatile i = 0; i < 20'000;) i = i + 1;
}

}  // namespace

void run() {
  TRACELET_SCOPE(trace, "run");
  TRACELET_ALLOC(trace, "arena", 100);
  wait();
  board::start(1'000'000);
  wait();
}

void on_systick() { trace::keep_time(); }
void on_timer() { board::acknowledge_timer(); }
void on_fault() {}
