#include "board.hpp"

#include <algorithm>

extern "C" {
extern char data_start[], data_end[], data_in_flash[], bss_end[], stack_top[];

[[gnu::noinline]] void halt() {
  for (;;) asm volatile("wfi");
}

// It runs no constructors, and sets up no heap.
void on_reset() {
  std::copy_n(data_in_flash, &data_end[0] - &data_start[0], data_start);
  std::fill(data_end, bss_end, 0);
  run();
  halt();
}
}

namespace {

std::uint32_t volatile& at(std::uintptr_t address) {
  return *reinterpret_cast<std::uint32_t volatile*>(address);  // NOLINT(performance-no-int-to-ptr)
}

constexpr int timer_irq = 8;  // on both boards

struct vector_table {
  char* stack;
  void (*exceptions[15])();
  void (*interrupts[timer_irq + 1])();
};

[[gnu::used, gnu::section(".vectors")]] constexpr vector_table vectors = [] {
  vector_table table{stack_top, {on_reset, halt, on_fault}, {}};
  table.exceptions[14] = on_systick;
  table.interrupts[timer_irq] = on_timer;
  return table;
}();

#ifdef BOARD_MICROBIT

constexpr std::uintptr_t uart = 0x4000'2000, timer = 0x4000'8000;

void start_devices(std::uint32_t timer_us) {
  at(uart + 0x500) = 4;           // ENABLE
  at(uart + 0x008) = 1;           // STARTTX
  at(timer + 0x510) = 4;          // PRESCALER: 1 MHz
  at(timer + 0x540) = timer_us;   // CC[0]
  at(timer + 0x200) = 1;          // SHORTS: start again at CC[0]
  at(timer + 0x304) = 1U << 16U;  // INTENSET
  at(timer + 0x000) = 1;          // START
}

#else

constexpr std::uintptr_t uart = 0x4000'4000, timer = 0x4000'0000;

void start_devices(std::uint32_t timer_us) {
  at(uart + 0x10) = board::hertz / 115'200;                  // BAUDDIV
  at(uart + 0x08) = 1;                                       // CTRL: send
  at(timer + 0x08) = timer_us * (board::hertz / 1'000'000);  // RELOAD
  at(timer + 0x00) = 9;                                      // CTRL: run, and interrupt
}

#endif

}  // namespace

void board::start(std::uint32_t timer_us) {
  start_devices(timer_us);
  at(0xE000'E100) = 1U << timer_irq;   // NVIC_ISER
  at(0xE000'E014) = hertz / 1000 - 1;  // SYST_RVR
  at(0xE000'E018) = 0;                 // SYST_CVR
  at(0xE000'E010) = 7;                 // SYST_CSR: run on the core's clock, and interrupt
}

#ifdef BOARD_MICROBIT

void board::acknowledge_timer() { at(timer + 0x140) = 0; }

void board::send(char byte) {
  at(uart + 0x11C) = 0;  // TXDRDY
  at(uart + 0x51C) = static_cast<unsigned char>(byte);
  while (at(uart + 0x11C) == 0) {
  }
}

#else

void board::acknowledge_timer() { at(timer + 0x0C) = 1; }

void board::send(char byte) {
  while ((at(uart + 0x04) & 1U) != 0) {
  }
  at(uart) = static_cast<unsigned char>(byte);
}

#endif
