#pragma once

#include <cmath>
#include <set>

#include "analysis/queries/diff/comparison.hpp"
#include "analysis/queries/diff/quiet_pace.hpp"
#include "analysis/queries/diff/run_costs.hpp"

namespace tracelet::analysis {

/// One estimate of what a name costs.
struct cost_evidence {
  interval weigh(interval_maker const& maker, double share_of_risk = 1) const {
    interval found = maker.of(values, share_of_risk);
    found.margin = std::max({found.margin, maker.margin_of_sum(call_noise), clock_margin});
    return found;
  }

  run_values values;
  double base_ns;
  std::vector<scatter> call_noise;
  /// However many calls agree, a clock may be off by its grain in each of them.
  double clock_margin;
};

/// What is known of a name that both sides have. Its total is what the user pays, but takes each
/// disturbance too. Its `body`, the count times the typical call, is the sharper one. With many
/// runs there is also the body at the `quiet_pace`.
struct evidence {
  name_change* change;
  cost_evidence total, body;
  std::optional<cost_evidence> quiet;
  double count_growth, own_growth_ns;
};

class evidence_maker {
 public:
  evidence_maker(diff_side const& base, diff_side const& next, run_costs const& costs,
                 bool is_paired)
      : sides_{&base, &next},
        costs_(&costs),
        grain_ns_(std::max({base.grain_ns(), next.grain_ns(), 1.0})),
        is_paired_(is_paired) {
    for (auto const& [key, name] : next.names()) {
      if (name.parent) parents_.emplace(*name.parent, key.second);
    }
  }

  evidence of(name_change& change) const {
    diff_side::key const key = change.key();
    // A span that lasts a whole run may have nothing in it, as where a thread joins another.
    double const ratio = change.next.total_ns / change.base.total_ns;
    bool const holds_loop =
        parents_.contains(key) || std::abs(ratio / costs_->length_ratio() - 1) < 0.1;
    auto const calls = [](name_in_run const& run) { return static_cast<double>(run.calls); };
    auto const total = [&](name_in_run const& run) {
      return std::max(static_cast<double>(run.total_ns), grain_ns_);
    };
    auto const body = [&](name_in_run const& run) {
      return calls(run) * std::max(run.typical_ns.mean, grain_ns_);
    };
    auto const own = [](name_in_run const& run) { return static_cast<double>(run.own_ns); };
    return {&change,
            cost(key, costs_->of(key, total, holds_loop), &name_in_run::all_ns),
            cost(key, costs_->of(key, body, holds_loop), &name_in_run::typical_ns),
            quiet_body(key, holds_loop),
            costs_->of(key, calls).logarithms(is_paired_).change(),
            costs_->of(key, own, holds_loop).growth()};
  }

 private:
  using name_in_run = diff_side::name_in_run;

  /// With this many on each side, the runs show all the noise there is. Unlike the calls' scatter
  /// they leave out what repeats in each run, such as layers of two sizes.
  static constexpr std::size_t enough_runs = 3;

  std::optional<cost_evidence> quiet_body(diff_side::key const& key, bool holds_loop) const {
    constexpr std::size_t least_runs = 10;
    auto const &base = sides_[0]->names().at(key).runs, &next = sides_[1]->names().at(key).runs;
    if (std::min(base.size(), next.size()) < least_runs) return std::nullopt;
    std::optional<quiet_pace> const pace = quiet_pace::of(base, next, grain_ns_);
    if (!pace) return std::nullopt;
    double const call_ns = std::max(base[0].typical_ns.mean, grain_ns_);
    auto const body = [&](name_in_run const& run) {
      return static_cast<double>(run.calls) * call_ns * (*pace)(run);
    };
    return cost(key, costs_->of(key, body, holds_loop), &name_in_run::typical_ns);
  }

  cost_evidence cost(diff_side::key const& key, run_series const& series,
                     trimmed_sample name_in_run::*sample) const {
    double const call_ns = (sides_[0]->names().at(key).runs[0].*sample).mean;
    cost_evidence found{series.logarithms(is_paired_),
                        series.base_mean(),
                        {},
                        std::log1p(grain_ns_ / std::max(call_ns, grain_ns_))};
    if (std::min(sides_[0]->runs(), sides_[1]->runs()) >= enough_runs) return found;
    // As in Yuen's test.
    for (diff_side const* const side : sides_) {
      for (name_in_run const& run : side->names().at(key).runs) {
        trimmed_sample const& calls = run.*sample;
        if (calls.kept < 2) continue;
        double const scale = std::max(calls.mean, grain_ns_) * static_cast<double>(side->runs());
        found.call_noise.push_back({calls.variance_of_mean() / (scale * scale), calls.kept - 1});
      }
    }
    return found;
  }

  std::array<diff_side const*, 2> sides_;
  run_costs const* costs_;
  std::set<diff_side::key> parents_;
  double grain_ns_;
  bool is_paired_;
};

/// Gives a name its interval and its verdict.
void judge_name(evidence const& name, interval_maker const& maker, comparison_rules const& rules);

}  // namespace tracelet::analysis
