// How often the regression gate is right, on seeded synthetic runs.

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "analysis/queries/diff/intervals.hpp"
#include "simulated_runs.hpp"

namespace {

using namespace tracelet::analysis;
using namespace simulated;

/// 5% of the trials, and two standard errors of such a count.
int allowed_of(int trials) {
  return static_cast<int>(0.05 * trials + 2 * std::sqrt(0.05 * 0.95 * trials));
}

TEST_CASE("false verdicts stay at 5%, whatever the runs and their noise") {
  constexpr int trials = 120;
  for (noise const kind : {noise::normal, noise::log_normal, noise::heavy}) {
    for (auto const& runs : {std::pair(1, 1), {2, 1}, {2, 2}, {5, 1}, {5, 5}, {20, 1}, {3, 10}}) {
      int const base_runs = runs.first, next_runs = runs.second;
      experiment trial(
          {.base_runs = base_runs, .next_runs = next_runs, .names = 12, .calls = 2, .kind = kind});
      int const wrong = trial.count(trials, has_false_verdict);
      CAPTURE(base_runs);
      CAPTURE(next_runs);
      CAPTURE(kind);
      CHECK(wrong <= allowed_of(trials));
    }
  }
}

TEST_CASE("so they do for pairs, under drift that dwarfs the noise") {
  for (int const pairs : {2, 6, 12}) {
    experiment trial({.base_runs = pairs,
                      .next_runs = pairs,
                      .names = 12,
                      .calls = 2,
                      .kind = noise::heavy,
                      .drift = 0.3,
                      .is_paired = true});
    CHECK(trial.count(120, has_false_verdict) <= allowed_of(120));
  }
}

TEST_CASE("more runs narrow the intervals") {
  double before = INFINITY;
  for (int const runs : {1, 2, 3, 4, 5, 6, 9, 10, 14, 15, 20}) {
    double const width = experiment({.base_runs = runs, .next_runs = runs, .names = 20, .calls = 2})
                             .median_width(15);
    CAPTURE(runs);
    CHECK(width < before);
    before = width;
  }
}

TEST_CASE("pairs find a slowdown that drift hides from the same runs unpaired") {
  setting drifting{.base_runs = 6,
                   .next_runs = 6,
                   .names = 12,
                   .calls = 2,
                   .size = 0.015,
                   .drift = 0.15,
                   .slowdown = 0.1};
  CHECK(experiment(drifting).count(40, has_caught) <= 4);
  drifting.is_paired = true;
  CHECK(experiment(drifting).count(40, has_caught) >= 38);
}

TEST_CASE("with one run a side, many calls show a slowdown of 15% at least 95% of the time") {
  CHECK(experiment({.names = 30, .calls = 300, .size = 0, .call_noise = 0.1, .slowdown = 0.15})
            .count(40, has_caught) >= 38);
}

TEST_CASE("the interval is Student's, and one wild run does not hide a change") {
  interval_maker const maker(0.05 / 0.9, {});
  interval const plain = maker.between_runs({{}, {1, 2, 3, 4}}).value_or(interval());
  CHECK(plain.change == 2.5);
  CHECK(plain.margin == doctest::Approx(2.054260));  // scipy.stats.t.interval
  interval const wild =
      maker.between_runs({{}, {0.099, 0.1, 0.101, 0.1, 0.1, -3}}).value_or(interval());
  CHECK(wild.change == doctest::Approx(0.1));
  CHECK(wild.margin < 0.01);
  CHECK(!maker.between_runs({{1}, {2}}));
}

TEST_CASE("the calls' error is that of Yuen's test") {
  trimmed_sample const sample(std::vector{1, 2, 3, 4, 5, 6, 7, 8, 9, 1000});
  CHECK(sample.mean == 5.5);
  CHECK(sample.squares == 42.5);
  scatter const parts[] = {{2, 5}, {2, 5}};
  CHECK(interval_maker(0.05, {}).margin_of_sum(parts) ==
        doctest::Approx(2 * 2.228139));  // t of 10 degrees
}

}  // namespace
