#include "analysis/queries/diff/comparison.hpp"

#include <cmath>

#include "analysis/queries/diff/intervals.hpp"

namespace tracelet::analysis {

namespace {

/// The chance that noise alone puts any one of the names outside its interval.
constexpr double diff_risk = 0.05;
/// With this many on each side, the runs show all the noise there is. Unlike the calls' scatter
/// they leave out what repeats in each run, such as layers of two sizes.
constexpr std::size_t enough_runs = 3;

using name_runs = diff_side::name_runs;

/// Both noise and change tend to be shares of a duration. None counts as less than `least_ns`.
double log_typical(diff_side::name_in_run const& run, double least_ns) {
  return std::log(std::max(run.durations_ns.mean, least_ns));
}

name_figures mean_figures(diff_side const& side, diff_side::key const& key) {
  auto const found = side.names().find(key);
  if (found == side.names().end()) return {};
  name_figures sum;
  for (diff_side::name_in_run const& run : found->second) {
    sum.calls += static_cast<double>(run.calls);
    sum.total_ns += static_cast<double>(run.total_ns);
    sum.self_ns += static_cast<double>(run.self_ns);
    sum.typical_ns += log_typical(run, 0.1);
  }
  auto const count = static_cast<double>(side.runs());
  auto const whole_ns = static_cast<double>(std::max<std::int64_t>(side.wholes()[key.second], 1));
  return {sum.calls / count, sum.total_ns / count, sum.self_ns / count,
          std::exp(sum.typical_ns / static_cast<double>(found->second.size())),
          100 * sum.total_ns / whole_ns};
}

/// What is known of a name that both sides have.
struct evidence {
  evidence(name_runs const& base, name_runs const& next, bool is_paired, double grain_ns) {
    for (auto a = base.begin(), b = next.begin();
         is_paired && a != base.end() && b != next.end();) {
      if (a->run == b->run)
        values.next.push_back(log_typical(*b, grain_ns) - log_typical(*a, grain_ns));
      (a->run < b->run ? a : b)++;
    }
    if (is_paired) {
      runs = values.next.size();
    } else {
      for (auto const& run : base) values.base.push_back(log_typical(run, grain_ns));
      for (auto const& run : next) values.next.push_back(log_typical(run, grain_ns));
      runs = std::min(base.size(), next.size());
    }
    if (runs < enough_runs && (!add_call_noise(base, grain_ns) || !add_call_noise(next, grain_ns)))
      call_noise.clear();
  }

  /// As in Yuen's test. False if a run has a single call.
  bool add_call_noise(name_runs const& side, double grain_ns) {
    for (diff_side::name_in_run const& run : side) {
      trimmed_sample const& calls = run.durations_ns;
      if (calls.kept < 2) return false;
      double const scale = std::max(calls.mean, grain_ns) * static_cast<double>(side.size());
      call_noise.push_back(
          {calls.squares / (calls.kept * (calls.kept - 1)) / (scale * scale), calls.kept - 1});
    }
    return true;
  }

  name_change* change = nullptr;
  run_values values;
  std::size_t runs = 0;  // of the side with fewer
  std::vector<scatter> call_noise;
  /// However many calls agree, a clock may be off by its grain in each of them.
  double clock_margin = 0;
};

scatter noise_of_all(std::vector<evidence> const& names, bool has_one_run, bool is_paired) {
  std::vector<scatter> noises;
  std::vector<double> changes;
  for (evidence const& name : names) {
    scatter own = name.values.noise();
    // A coarse clock may give the same in every run.
    own.variance = std::max(own.variance, name.clock_margin * name.clock_margin / 12);
    noises.push_back(own);
    if (name.runs != 0 && !name.call_noise.empty()) changes.push_back(name.values.change());
  }
  if (!has_one_run) return common_noise(noises);
  scatter found = common_noise_of_changes(std::move(changes));
  if (!is_paired) found.variance /= 2;  // a change has the noise of two runs
  return found;
}

std::optional<interval> interval_of(evidence const& name, interval_maker const& maker) {
  if (name.runs == 0 || (name.values.noise().freedom == 0 && name.call_noise.empty()))
    return std::nullopt;
  interval found = maker.between_runs(name.values).value_or(interval{name.values.change(), 0});
  found.margin = std::max({found.margin, maker.margin_of_sum(name.call_noise), name.clock_margin});
  return found;
}

void judge(evidence const& name, interval_maker const& maker, double limit_percent) {
  constexpr double rounding = 1e-9;
  name_change& change = *name.change;
  std::optional<interval> const found = interval_of(name, maker);
  double const growth =
      found ? found->change : std::log(change.next.typical_ns / change.base.typical_ns);
  change.percent = 100 * std::expm1(growth);
  if (found) {
    change.low_percent = 100 * std::expm1(growth - found->margin);
    change.high_percent = 100 * std::expm1(growth + found->margin);
    if (std::abs(growth) > found->margin + rounding)
      change.kind = growth > 0 ? change_kind::slower : change_kind::faster;
  }
  change.is_regression = change.kind == change_kind::slower && change.percent > limit_percent;
  change.is_in_doubt =
      !change.is_regression && change.high_percent.value_or(INFINITY) > limit_percent;
  if (!change.is_in_doubt) {
    if (!change.stands_out()) change.kind = change_kind::same;
    return;
  }
  // The change is itself in doubt, so this aims no finer than at half of the limit.
  double const limit = std::log1p(limit_percent / 100);
  double const wanted =
      std::max(growth > limit ? growth : std::min(limit - growth, limit), limit / 2);
  if (wanted > name.clock_margin)
    change.runs_needed = maker.runs_for(name.values, wanted, name_change::most_runs);
}

/// Without their verdicts, but for those that came or went.
comparison list_names(diff_side const& base, diff_side const& next, double least_share_percent) {
  comparison result;
  auto const add = [&](diff_side::key const& key) {
    name_change change{key.first, key.second, mean_figures(base, key), mean_figures(next, key)};
    if (change.base.calls == 0) change.kind = change_kind::added;
    if (change.next.calls == 0) change.kind = change_kind::removed;
    if (std::max(change.base.share_percent, change.next.share_percent) < least_share_percent) {
      ++result.too_small;
    } else {
      result.changes.push_back(std::move(change));
    }
  };
  for (auto const& name : base.names()) add(name.first);
  for (auto const& name : next.names()) {
    if (!base.names().contains(name.first)) add(name.first);
  }
  return result;
}

}  // namespace

comparison compare_sides(diff_side const& base, diff_side const& next,
                         comparison_rules const& rules) {
  comparison result = list_names(base, next, rules.least_share_percent);
  double const grain_ns = std::max({base.grain_ns(), next.grain_ns(), 1.0});
  std::vector<evidence> shared;
  for (name_change& change : result.changes) {
    if (change.stands_out()) continue;
    diff_side::key const key(change.name, change.place);
    evidence& name =
        shared.emplace_back(base.names().at(key), next.names().at(key), rules.is_paired, grain_ns);
    name.change = &change;
    name.clock_margin = std::log1p(grain_ns / std::max(change.base.typical_ns, grain_ns));
  }
  interval_maker const maker(
      diff_risk / static_cast<double>(std::max<std::size_t>(shared.size(), 1)),
      noise_of_all(shared, base.runs() + next.runs() == 2, rules.is_paired));
  for (evidence const& name : shared) judge(name, maker, rules.limit_percent);
  auto const effect = [](name_change const& c) {
    return std::pair(c.stands_out() || c.base.calls != c.next.calls, std::abs(c.self_change_ns()));
  };
  std::stable_sort(result.changes.begin(), result.changes.end(),
                   [&](auto const& a, auto const& b) { return effect(a) > effect(b); });
  return result;
}

}  // namespace tracelet::analysis
