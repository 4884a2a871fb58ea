// What a tight loop hides: 1,000 sites that share the caches and the branch predictor with about a
// microsecond of work each.

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <span>
#include <vector>

#include "harness/meters.hpp"
#include "harness/repeat.hpp"
#include "harness/table.hpp"
#include "harness/tally.hpp"

namespace {

using namespace bench;
using trace = counted<>;
using operation = void (*)();

constexpr std::size_t site_count = 1000;
constexpr std::size_t width = 22;
constexpr int rounds = 100;
constexpr int passes_per_round = 3;
constexpr std::int64_t span_count = rounds * passes_per_round * std::int64_t{site_count};

std::vector<float> weights(site_count* width* width);
std::array<float, width> activations;

/// A dense layer, with 2 KiB of weights of its own, on the last one's output.
[[gnu::noinline]] void layer(std::size_t index) {
  float const* row = &weights[index * width * width];
  std::array<float, width> const input = activations;
  for (float& output : activations) {
    output = std::tanh(std::inner_product(input.begin(), input.end(), row, 0.5F));
    row += width;
  }
}

void read_clock() { asm volatile("" : : "r"(tracelet::clock::fast::split_now().low)); }

// The numbers run from 1000 to 1999, since a leading zero would make them octal.
#define BENCH_OPERATIONS(n)             \
  void traced_##n() {                   \
    TRACELET_SCOPE(trace, "layer_" #n); \
    layer((n) % site_count);            \
  }                                     \
  void clocked_##n() {                  \
    read_clock();                       \
    layer((n) % site_count);            \
    read_clock();                       \
  }                                     \
  void untraced_##n() { layer((n) % site_count); }
#define BENCH_TRACED(n) traced_##n,
#define BENCH_CLOCKED(n) clocked_##n,
#define BENCH_UNTRACED(n) untraced_##n,

BENCH_1000(BENCH_OPERATIONS, 1)
constexpr operation traced[] = {BENCH_1000(BENCH_TRACED, 1)};
constexpr operation clocked[] = {BENCH_1000(BENCH_CLOCKED, 1)};
constexpr operation untraced[] = {BENCH_1000(BENCH_UNTRACED, 1)};

double time_round(std::span<operation const> model, std::vector<std::size_t> const& order) {
  double const start = thread_cpu_ns();
  for (int pass = 0; pass < passes_per_round; ++pass) {
    for (std::size_t const index : order) model[index]();
  }
  return thread_cpu_ns() - start;
}

/// The two take turns every few milliseconds, so that a busy machine slows both alike.
figures against_untraced(std::span<operation const> model, std::int64_t spans_made) {
  std::minstd_rand random(1);
  std::uniform_real_distribution<float> weight(-0.3F, 0.3F);
  std::generate(weights.begin(), weights.end(), [&] { return weight(random); });
  std::vector<std::size_t> order(site_count);
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), random);

  double const floor_before = floor_ns();
  double with_ns = 0;
  double without_ns = 0;
  for (int round = 0; round < rounds; ++round) {
    without_ns += time_round(untraced, order) / span_count;
    with_ns += time_round(model, order) / span_count;
  }
  double const floor = (floor_before + floor_ns()) / 2;
  double const added_ns = with_ns - without_ns;
  return {with_ns / without_ns, without_ns, added_ns, added_ns / floor,
          static_cast<double>(settle<trace>(spans_made).dropped)};
}

figures switched_off() {
  trace::stop();
  return against_untraced(traced, 0);
}

}  // namespace

int main(int argc, char** argv) {
  return run({"1,000 sites with work in them",
              7,
              {{"CPU time, × untraced", 3},
               {"Untraced, ns a span", 0},
               {"Added, ns a span", 1},
               {"Added, floors"},
               {"Dropped", 0, true}},
              {{"traced", "Traced", [] { return against_untraced(traced, span_count); }},
               {"off", "Switched off", switched_off},
               {"clock", "Only two clock reads", [] { return against_untraced(clocked, 0); }},
               {"noise", "Untraced again", [] { return against_untraced(untraced, 0); }}}},
             argc, argv);
}
