// Every kind of event, from a 32-bit core, under a counter of 24 bits that wraps in the middle.

#include "board.hpp"
#include "every_event.hpp"

namespace {

struct counter {
  static constexpr double ticks_per_second = 1e9;
  static constexpr int counter_bits = 24;
  static inline std::uint32_t ticks = (1U << 24U) - 5;

  static std::uint64_t now() noexcept { return ticks % (1U << 24U); }
};

using trace = tracelet::tracer<tracelet::storage::image<4096>, counter>;

}  // namespace

void run() {
  record_every_event<trace>(
      [](std::uint64_t ticks) { counter::ticks += static_cast<std::uint32_t>(ticks); });
}

void on_systick() {}
void on_timer() {}
void on_fault() {}
