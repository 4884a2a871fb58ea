// How often the regression gate is right, on seeded synthetic runs.

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>
#include <string>
#include <vector>

#include "diff/diff_table.hpp"

namespace {

using namespace tracelet::cli;

class simulation {
 public:
  explicit simulation(int calls = 300) : calls_(calls) {}

  /// 30 names, whose calls have 10% noise. One call in 100 takes 5 to 50 times as long.
  /// `drift` is the noise from run to run, and name 7 takes `factor` times as long.
  diff_side side(int runs, double drift, double factor) {
    diff_side result;
    for (int run = 0; run < runs; ++run) {
      std::vector<span_group> groups;
      for (int name = 0; name < 30; ++name) {
        double const typical_ns = 2000 * std::pow(1.2, name) * (name == 7 ? factor : 1);
        groups.push_back(group(std::to_string(name), typical_ns * (1 + drift * normal())));
      }
      result.add_run(groups, 0);
    }
    return result;
  }

  /// In how many of the trials the gate fails: for name 7 if that is slower, or else for any.
  int failures(int trials, double threshold, double factor, int runs = 1, double drift = 0) {
    int count = 0;
    for (int trial = 0; trial < trials; ++trial) {
      diff_side const base = side(runs, drift, 1);
      std::vector<name_change> const changes = compare_sides(base, side(runs, drift, factor));
      count += std::any_of(changes.begin(), changes.end(), [&](name_change const& c) {
        return is_regression(c, threshold) && (factor == 1 || c.name == "7");
      });
    }
    return count;
  }

 private:
  span_group group(std::string const& name, double typical_ns) {
    span_group calls{name};
    for (int call = 0; call < calls_; ++call) {
      double const outlier = uniform() < 0.01 ? 5 + 45 * uniform() : 1;
      calls.durations_ns.push_back(std::llround(typical_ns * (1 + 0.1 * normal()) * outlier));
      calls.self_ns += calls.durations_ns.back();
    }
    std::sort(calls.durations_ns.begin(), calls.durations_ns.end());
    return calls;
  }

  // The standard distributions give other numbers in each library.
  double uniform() { return (static_cast<double>(random_()) + 0.5) / 0x1p32; }
  double normal() {
    double const radius = std::sqrt(-2 * std::log(uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

  int calls_;
  std::mt19937 random_{1};
};

TEST_CASE("even with no threshold, the gate raises at most 5% false alarms") {
  int const alarms = simulation().failures(300, 0, 1);
  MESSAGE("false alarms in 300 trials: ", alarms);
  CHECK(alarms <= 15);
}

TEST_CASE("judged by their runs alone, folders raise at most 5% false alarms too") {
  for (int const runs : {3, 5}) {
    int const alarms = simulation(5).failures(300, 0, 1, runs, 0.05);
    MESSAGE("false alarms in 300 trials of ", runs, " runs: ", alarms);
    CHECK(alarms <= 15);
  }
}

TEST_CASE("the gate catches a slowdown of 15% in one name at least 95% of the time") {
  int const caught = simulation().failures(100, 10, 1.15);
  MESSAGE("caught in 100 trials: ", caught);
  CHECK(caught >= 95);
}

TEST_CASE("noise from run to run fools single runs, but not repeated ones") {
  CHECK(simulation().failures(10, 5, 1, 1, 0.05) >= 9);
  CHECK(simulation().failures(20, 5, 1, 4, 0.05) <= 1);
}

TEST_CASE("the interval is that of Yuen's test") {
  trimmed_sample const sample(std::vector{1, 2, 3, 4, 5, 6, 7, 8, 9, 1000});
  CHECK(sample.mean == 5.5);
  CHECK(sample.squares == 42.5);
  estimate_error error;
  CHECK(!error.margin(0.05));
  error.add(2, 5);
  error.add(2, 5);
  CHECK(error.margin(0.05).value_or(0) == doctest::Approx(2 * 2.228139));  // t of 10 degrees
}

}  // namespace
