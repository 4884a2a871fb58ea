#pragma once

#include <tracelet/clock/concept.hpp>
#include <tracelet/platform/contexts/counters.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace clock {

/// The cycle counter of a Cortex-M3, M4, M7 or M33, for `storage::image`. It must be read at least
/// once in 2^32 cycles.
template <std::uint32_t Hertz>
class dwt {
  using core = detail::platform::core_register;

 public:
  static constexpr double ticks_per_second = Hertz;
  static constexpr int counter_bits = 32;
  static constexpr bool needs_privilege = true;

  static void start() noexcept {
    constexpr std::uint32_t trace_enable = 1U << 24U, unlock_key = 0xC5AC'CE55, count_enable = 1;
    word_at(core::debug_control) = word_at(core::debug_control) | trace_enable;
    word_at(core::dwt_lock) = unlock_key;  // only some cores have the lock
    word_at(core::dwt_control) = word_at(core::dwt_control) | count_enable;
  }
  static std::uint64_t now() noexcept { return word_at(core::dwt_cycles); }
};

/// SysTick, which every Cortex-M may have, for `storage::image`. It must be read at least once in
/// each of its periods. If the program has started it, it keeps its period; otherwise that is 2^24
/// cycles.
/// Each `Core` has its own.
template <std::uint32_t Hertz, int Core = 0>
class systick {
  using core = detail::platform::core_register;

 public:
  static constexpr double ticks_per_second = Hertz;
  static constexpr int counter_bits =
      64;  // so that only an image takes it: a reading must not be interrupted
  static constexpr bool needs_privilege = true;

  static void start() noexcept {
    constexpr std::uint32_t enable = 1, use_core_clock = 4;
    if ((word_at(core::systick_control) & enable) != 0) return;
    word_at(core::systick_reload) = 0xFF'FFFF;
    word_at(core::systick_value) = 0;
    word_at(core::systick_control) = enable | use_core_clock;
  }

  /// It counts down. A flag says that it has reached 0, but any read clears that, and an RTOS reads
  /// it too. So a value that seems to lie in the past also counts as a wrap.
  static std::uint64_t now() noexcept {
    constexpr std::uint32_t count_flag = 1U << 16U;
    std::uint32_t const period = word_at(core::systick_reload) + 1;
    std::uint32_t left = word_at(core::systick_value);
    bool const is_flagged = (word_at(core::systick_control) & count_flag) != 0;
    if (is_flagged) left = word_at(core::systick_value);
    std::uint32_t const passed = left != 0 ? period - left : 0;
    if (period != last_period) {
      // An RTOS has started it afresh. What time has passed since the last reading is not known.
      last_period = period;
    } else if (is_flagged || (left != 0 && passed < last_passed)) {
      last += period + passed - last_passed;
      ++wraps;
    } else if (passed >= last_passed) {
      last += passed - last_passed;
    } else {
      return last;  // the program has just cleared it
    }
    last_passed = passed;
    return last;
  }

  /// For one call in each run of SysTick's handler, which proves a wrap where neither the flag nor
  /// the value shows it. `known` is the caller's own, since tracers may share the clock.
  static void count_tick(std::uint32_t& known) noexcept {
    constexpr std::uint32_t tick_is_pending = 1U << 26U;
    now();
    if (wraps == known) {
      last += last_period;
      ++wraps;
    }
    // A handler that is late may have counted the next run's wrap already.
    if ((word_at(core::interrupt_state) & tick_is_pending) == 0) known = wraps;
  }

 private:
  static inline constinit std::uint64_t last = 0;
  static inline constinit std::uint32_t last_period = 0, last_passed = 0, wraps = 0;
};

}  // namespace clock
}  // namespace TRACELET_ABI
}  // namespace tracelet
