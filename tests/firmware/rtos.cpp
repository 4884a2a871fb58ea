// A span of 100 ticks of 1 ms, as under an RTOS. With READS_FLAG the tick handler first reads
// SysTick's control register, as CMSIS-FreeRTOS's does. With UNPRIVILEGED the task is that.

#include <tracelet/core.hpp>

#include "board.hpp"

#ifndef CLOCK
#define CLOCK systick
#endif

namespace {

using counter = tracelet::clock::CLOCK<board::hertz>;
using trace = tracelet::tracer<tracelet::storage::image<4096>, counter>;

int volatile ticks = 0;

void wait(int count) {
  for (int const last = ticks + count; ticks < last;) {
  }
}

}  // namespace

void run() {
  board::start(1'000'000);
  trace::keep_time();
#ifdef UNPRIVILEGED
  asm volatile("msr control, %0\n\tisb" : : "r"(1) : "memory");
#endif
  wait(1);
  TRACELET_SPAN(span, trace, "idle");
  wait(100);
  // Readings at all phases of the period, between those of the handler.
  TRACELET_NEXT(span, "busy");
  for (int const last = ticks + 100; ticks < last;) trace::keep_time();
}

void on_systick() {
#ifdef READS_FLAG
  using tracelet::detail::platform::core_register;
  [[maybe_unused]] std::uint32_t const control = word_at(core_register::systick_control);
#endif
  trace::keep_time();
  if (ticks % 100 == 50) TRACELET_INSTANT(trace, "tick");
  ticks = ticks + 1;
}

void on_timer() { board::acknowledge_timer(); }

void on_fault() {
  TRACELET_INSTANT(trace, "fault");
  halt();
}
