// The gate's false verdicts on simulated runs, for every number of runs from 1 to 20 a side.
// Usage: benchmark-verdicts [TRIALS]

#include <cstdio>
#include <string>

#include "analysis/simulated_runs.hpp"

using namespace simulated;

namespace {

/// Prints the mean and the highest rate of all numbers of runs.
void print_row(char const* title, setting shape, int trials) {
  double sum = 0, worst = 0;
  int settings = 0;
  setting at_worst;
  for (shape.base_runs = 1; shape.base_runs <= 20; ++shape.base_runs) {
    for (int const runs : {1, 2, 3, 5, 10, 0}) {
      shape.next_runs = runs != 0 ? runs : shape.base_runs;
      if (runs != 0 && (shape.is_paired || runs >= shape.base_runs)) continue;
      double const rate = 100.0 * experiment(shape).count(trials, has_false_verdict) / trials;
      sum += rate;
      ++settings;
      if (rate <= worst) continue;
      worst = rate;
      at_worst = shape;
    }
  }
  std::printf("| %s | %d | %s | %.1f%% | %.1f%% | %d and %d |\n", title, shape.names,
              shape.is_paired ? "yes" : "no", sum / settings, worst, at_worst.base_runs,
              at_worst.next_runs);
  std::fflush(stdout);
}

}  // namespace

int main(int argc, char** argv) {
  int const trials = argc > 1 ? std::stoi(argv[1]) : 1000;
  char const* const titles[] = {"Normal", "Log-normal", "Heavy tails", "Uneven",
                                "A few loud names"};
  std::puts(
      "### False verdicts\n\n| Noise | Names | Paired | Mean | Highest | At these runs "
      "|\n|---|--:|---|--:|--:|---|");
  for (noise const kind :
       {noise::normal, noise::log_normal, noise::heavy, noise::uneven, noise::few_loud}) {
    for (bool const is_paired : {false, true}) {
      print_row(titles[static_cast<int>(kind)],
                {.calls = 2, .kind = kind, .drift = is_paired ? 0.2 : 0, .is_paired = is_paired},
                trials);
    }
  }
  std::puts("\n| Noise | With looks along up to 100 pairs |\n|---|--:|");
  for (noise const kind : {noise::log_normal, noise::heavy, noise::uneven}) {
    experiment looking({.base_runs = 100,
                        .next_runs = 100,
                        .names = 12,
                        .calls = 2,
                        .kind = kind,
                        .is_paired = true,
                        .looks = true,
                        .limit_percent = 3});
    std::printf("| %s | %.1f%% |\n", titles[static_cast<int>(kind)],
                100.0 * looking.count(trials, has_false_verdict) / trials);
  }
  std::puts("\n| Runs a side | Median interval, ± |\n|--:|--:|");
  for (int const runs : {1, 2, 3, 4, 5, 6, 10, 20}) {
    std::printf(
        "| %d | %.1f%% |\n", runs,
        50 * experiment({.base_runs = runs, .next_runs = runs, .calls = 2}).median_width(trials));
  }
}
