// What the example needs of a board: a BBC micro:bit (Cortex-M0) if BOARD_MICROBIT is defined, and
// otherwise an Arm MPS2 with the AN386 image (Cortex-M4).

#pragma once

#include <cstdint>

namespace board {

#ifdef BOARD_MICROBIT
inline constexpr std::uint32_t hertz = 16'000'000;
#else
inline constexpr std::uint32_t hertz = 25'000'000;
#endif

/// Starts the serial port, SysTick with a period of 1 ms, and a timer.
void start(std::uint32_t timer_us);
void acknowledge_timer();
void send(char byte);

inline void mask_interrupts() { asm volatile("cpsid i" : : : "memory"); }
inline void unmask_interrupts() { asm volatile("cpsie i" : : : "memory"); }

}  // namespace board

// The program defines these.
void run();
void on_systick();
void on_timer();
void on_fault();

/// Where a debugger finds the core after `run` or a fault.
extern "C" [[noreturn]] void halt();
