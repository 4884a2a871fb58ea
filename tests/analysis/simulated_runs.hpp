#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <random>
#include <string>
#include <vector>

#include "analysis/queries/diff/look_plan.hpp"

// Seeded runs of an imagined program, for the gate's tests and its benchmark.
namespace simulated {

using namespace tracelet::analysis;

/// Of a name's speed from run to run.
enum class noise : std::uint8_t {
  normal,
  log_normal,
  heavy,     // Student's t with three degrees of freedom
  uneven,    // log-normal, of a size that differs from name to name by a factor of e
  few_loud,  // log-normal, and in a tenth of the names twenty times as much as in the others
};

struct setting {
  int base_runs = 1, next_runs = 1, names = 50, calls = 10;
  noise kind = noise::log_normal;
  double size = 0.03;
  double call_noise = 0.001;
  double drift = 0;     // of all names, from one pair of runs to the next
  double slowdown = 0;  // of the name "0"
  bool is_paired = false;
  bool looks = false;  // along the way, as `compare` does
  double limit_percent = 10;
  double bursts = 0;  // the share of each run in which the machine is up to twice as slow
};

using changes = std::vector<name_change>;

inline bool has_false_verdict(changes const& all) {
  return std::any_of(all.begin(), all.end(), [](name_change const& c) { return c.stands_out(); });
}

inline bool has_caught(changes const& all) {
  return std::any_of(all.begin(), all.end(), [](name_change const& c) {
    return c.name == "0" && c.kind == change_kind::slower;
  });
}

class experiment {
 public:
  explicit experiment(setting given) : setting_(given) {}

  int count(int trials, bool (*happens)(changes const&)) {
    int found = 0;
    for (int trial = 0; trial < trials; ++trial) found += happens(compare()) ? 1 : 0;
    return found;
  }

  /// Of the intervals, as a logarithm.
  double median_width(int trials) {
    std::vector<double> widths;
    for (int trial = 0; trial < trials; ++trial) {
      for (name_change const& c : compare())
        widths.push_back(std::log((100 + c.high_percent.value_or(INFINITY)) /
                                  (100 + c.low_percent.value_or(0))));
    }
    std::sort(widths.begin(), widths.end());
    return widths[widths.size() / 2];
  }

 private:
  changes compare() {
    std::vector<double> sizes(static_cast<std::size_t>(setting_.names), setting_.size);
    for (double& size : sizes) size *= setting_.kind == noise::uneven ? std::exp(normal()) : 1;
    for (std::size_t name = 0; name < sizes.size() && setting_.kind == noise::few_loud; ++name)
      sizes[name] *= name % 10 == 1 ? 4 : 0.2;
    diff_side base, next;
    comparison_rules const rules{.limit_percent = setting_.limit_percent,
                                 .least_share_percent = 0,
                                 .is_paired = setting_.is_paired};
    look_plan plan(rules);
    for (int run = 0; run < std::max(setting_.base_runs, setting_.next_runs); ++run) {
      double const pace = std::exp(setting_.drift * normal());
      if (run < setting_.base_runs) add_run(base, sizes, pace, 0);
      if (run < setting_.next_runs) add_run(next, sizes, pace, setting_.slowdown);
      if (auto const found = setting_.looks ? plan.look(base, next) : std::nullopt)
        return found->changes;
    }
    return (setting_.looks ? plan.last_look(base, next) : compare_sides(base, next, rules)).changes;
  }

  void add_run(diff_side& side, std::vector<double> const& sizes, double pace, double slowdown) {
    for (std::size_t name = 0; name < sizes.size(); ++name) {
      double const typical_ns = 1e6 * pace * factor(sizes[name]) * (name == 0 ? 1 + slowdown : 1);
      std::string const text = std::to_string(name);
      span_group group{text};
      double burst = 1;
      for (int call = 0; call < setting_.calls; ++call) {
        if (setting_.bursts != 0 && call % 8 == 0)
          burst = uniform() < setting_.bursts ? 1 + uniform() : 1;
        std::int64_t const call_ns =
            std::llround(typical_ns * burst * std::exp(setting_.call_noise * normal()));
        group.durations.add(call_ns);
        group.self_ns = group.covered.total_ns += call_ns;
      }
      side.add(group);
    }
    side.end_run(0, {});
  }

  double factor(double size) {
    if (setting_.kind == noise::normal) return 1 + size * normal();
    if (setting_.kind != noise::heavy) return std::exp(size * normal());
    double const root =
        std::hypot(normal(), normal(), normal());  // of a chi-squared with three degrees
    return std::exp(std::clamp(size * normal() / root, -9.0, 9.0));
  }

  // The standard distributions give other numbers in each library.
  double uniform() { return (static_cast<double>(random_()) + 0.5) / 0x1p32; }
  double normal() {
    double const radius = std::sqrt(-2 * std::log(uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

  setting setting_;
  std::mt19937 random_{1};
};

}  // namespace simulated
