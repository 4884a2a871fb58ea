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
  for (noise const kind : {noise::normal, noise::heavy, noise::uneven, noise::few_loud}) {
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

TEST_CASE("looking along the way adds no false verdicts, and still finds a slowdown") {
  setting looking{.base_runs = 40,
                  .next_runs = 40,
                  .names = 4,
                  .calls = 1,
                  .is_paired = true,
                  .looks = true,
                  .limit_percent = 3};
  CHECK(experiment(looking).count(300, has_false_verdict) <= allowed_of(300));
  looking.slowdown = 0.05;
  CHECK(experiment(looking).count(20, has_caught) >= 19);
}

TEST_CASE("bursts in every run hide no small slowdown, and make no false one") {
  setting busy{.base_runs = 60,
               .next_runs = 60,
               .names = 3,
               .calls = 64,
               .size = 0.002,
               .is_paired = true,
               .limit_percent = 0,
               .bursts = 0.4};
  CHECK(experiment(busy).count(60, has_false_verdict) <= allowed_of(60));
  busy.slowdown = 0.01;
  CHECK(experiment(busy).count(20, has_caught) >= 18);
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

TEST_CASE("with one run a side, a change far beyond any noise is called") {
  CHECK(experiment({.names = 30, .size = 0.01, .slowdown = 1}).count(40, has_caught) == 40);
  CHECK(experiment({.names = 30, .kind = noise::uneven, .slowdown = 9}).count(40, has_caught) >=
        39);
}

interval of_changes(std::vector<double> const& changes) {
  return interval_maker(0.05 / 0.6, 1).of({std::vector<double>(changes.size()), changes, true});
}

TEST_CASE("the interval is Student's, and one wild run does not hide a change") {
  CHECK(of_changes({1, 2, 3, 4}).change == 2.5);
  CHECK(of_changes({1, 2, 3, 4}).margin == doctest::Approx(2.054260));  // scipy.stats.t.interval
  interval const wild = of_changes({0.099, 0.1, 0.101, 0.1, 0.1, -3});
  CHECK(wild.change == doctest::Approx(0.1).epsilon(0.001));
  CHECK(wild.margin < 0.01);
}

TEST_CASE("leaving out runs does not hide a slowdown in many of them") {
  std::vector<double> changes(100);
  std::fill_n(changes.begin(), 25, 0.4);
  CHECK(of_changes(changes).change == doctest::Approx(0.1));
}

TEST_CASE("the calls' error is that of Yuen's test") {
  trimmed_sample const sample(std::vector{1, 2, 3, 4, 5, 6, 7, 8, 9, 1000}, 2, 2);
  CHECK(sample.mean == 5.5);
  CHECK(sample.squares == 42.5);
  scatter const parts[] = {{2, 5}, {2, 5}};
  CHECK(interval_maker(0.05, 1).margin_of_sum(parts) ==
        doctest::Approx(2 * 2.228139));  // t of 10 degrees
}

}  // namespace
