// A small integer network beside a timer interrupt. It sends its trace through the serial port, and
// then crashes on purpose, so that a debugger can take the trace from its memory.

#include <algorithm>
#include <array>
#include <tracelet/core.hpp>

#include "board.hpp"

namespace {

using tracelet::arg;
using trace =
    tracelet::tracer<tracelet::storage::image<4096>, tracelet::clock::systick<board::hertz>>;

constexpr int layers = 3;
using vector = std::array<std::int8_t, 12>;

constexpr auto weights = [] {
  std::array<std::array<vector, vector().size()>, layers> all{};
  std::uint32_t seed = 1;
  for (auto& matrix : all) {
    for (vector& row : matrix) {
      for (std::int8_t& weight : row)
        weight = static_cast<std::int8_t>((seed = seed * 1'664'525 + 1'013'904'223) >> 24U);
    }
  }
  return all;
}();

int volatile samples = 0;
bool volatile is_doomed = false;

vector dense(int layer, vector const& input) {
  TRACELET_SCOPE(trace, "dense", arg<"layer">(layer));
  if (is_doomed && layer == 1) __builtin_trap();
  vector output{};
  auto* next = output.data();
  for (vector const& row : weights[static_cast<std::size_t>(layer)]) {
    int sum = 0;
    for (std::size_t i = 0; i < row.size(); ++i) sum += row[i] * input[i];
    *next++ = static_cast<std::int8_t>(std::clamp(sum / 128, 0, 127));
  }
  return output;
}

void infer(int frame) {
  TRACELET_SCOPE(trace, "inference", arg<"frame">(frame));
  vector values{};
  values.fill(static_cast<std::int8_t>(samples));
  for (int layer = 0; layer < layers; ++layer) values = dense(layer, values);
  TRACELET_COUNTER(trace, "score", *std::max_element(values.begin(), values.end()));
}

/// An RTOS would call `set_task` wherever it switches.
void report(int frame) {
  trace::set_task(2);
  { TRACELET_SCOPE(trace, "report", arg<"frame">(frame)); }
  trace::set_task(1);
}

}  // namespace

void on_systick() { trace::keep_time(); }

void on_timer() {
  board::acknowledge_timer();
  TRACELET_SCOPE(trace, "sample", arg<"number">(int{samples}));
  samples = samples + 1;
}

void on_fault() {
  TRACELET_INSTANT(trace, "fault");
  halt();
}

void run() {
  constexpr int frames = 200;
  board::start(237);
  trace::set_task(1);
  TRACELET_THREAD_NAME(trace, "network");
  TRACELET_SCOPE(trace, "run");
  for (int frame = 0; frame < frames; ++frame) {
    infer(frame);
    report(frame);
  }

  board::mask_interrupts();  // or the handler would overwrite what is still to be sent
  for (std::byte const byte : trace::image()) board::send(static_cast<char>(byte));
  board::unmask_interrupts();

  is_doomed = true;
  infer(frames);
}
