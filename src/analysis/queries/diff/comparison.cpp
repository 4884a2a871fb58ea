#include "analysis/queries/diff/comparison.hpp"

#include <cmath>

#include "analysis/queries/diff/evidence.hpp"
#include "analysis/queries/diff/moved_time.hpp"

namespace tracelet::analysis {

namespace {

/// What the names that do not matter get of the risk.
constexpr double small_risk_share = 0.2;

name_figures mean_figures(diff_side const& side, diff_side::key const& key) {
  auto const found = side.names().find(key);
  if (found == side.names().end()) return {};
  name_figures sum;
  for (diff_side::name_in_run const& run : found->second.runs) {
    sum.calls += static_cast<double>(run.calls);
    sum.total_ns += static_cast<double>(run.total_ns);
    sum.self_ns += static_cast<double>(run.self_ns);
    sum.typical_ns += std::log(std::max(run.typical_ns.mean, 0.1));
  }
  auto const count = static_cast<double>(side.runs());
  auto const whole_ns = static_cast<double>(std::max<std::int64_t>(side.wholes()[key.second], 1));
  return {sum.calls / count, sum.total_ns / count, sum.self_ns / count,
          std::exp(sum.typical_ns / static_cast<double>(found->second.runs.size())),
          100 * sum.total_ns / whole_ns};
}

/// Without their verdicts, but for those that came or went.
comparison list_names(diff_side const& base, diff_side const& next, comparison_rules const& rules) {
  comparison result;
  auto const add = [&](diff_side::key const& key) {
    name_change change{key.first, key.second, mean_figures(base, key), mean_figures(next, key)};
    if (!change.is_shared()) {
      change.kind = change.base.calls == 0 ? change_kind::added : change_kind::removed;
      change.reason = change.base.calls == 0 ? change_reason::novelty : change_reason::none;
    }
    change.matters =
        std::max(change.base.share_percent, change.next.share_percent) >= rules.matter_percent();
    if (rules.least_share_percent && !change.matters) {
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

/// The names that matter or those that do not, each with two estimates, share a part of the risk.
interval_maker maker_for(bool matters, std::span<name_change const> changes,
                         std::span<evidence const> shared, double risk) {
  auto const count = std::ranges::count(changes, matters, &name_change::matters);
  if (count != std::ssize(changes)) risk *= matters ? 1 - small_risk_share : small_risk_share;
  std::vector<double> growths;
  for (evidence const& name : shared) {
    // A parent only repeats its children's change, and a count has no noise.
    if (name.change->matters >= matters &&
        2 * name.change->base.self_ns >= name.change->base.total_ns)
      growths.push_back(name.body.values.change() - name.count_growth);
  }
  return {risk / static_cast<double>(2 * std::max<std::ptrdiff_t>(count, 1)),
          beyond_any_noise(growths)};
}

}  // namespace

comparison compare_sides(diff_side const& base, diff_side const& next,
                         comparison_rules const& rules) {
  comparison result = list_names(base, next, rules);
  std::vector<diff_side::key> matter;
  for (name_change const& change : result.changes) {
    if (change.matters) matter.push_back(change.key());
  }
  run_costs const costs(base, next, matter);
  evidence_maker const gather(base, next, costs, rules.is_paired);
  std::vector<evidence> shared;
  for (name_change& change : result.changes) {
    if (change.is_shared()) {
      shared.push_back(gather.of(change));
    } else {
      change.cost_ns = change.next.total_ns / costs.length_ratio() - change.base.total_ns;
    }
  }
  interval_maker const small = maker_for(false, result.changes, shared, rules.risk),
                       large = maker_for(true, result.changes, shared, rules.risk);
  for (evidence const& name : shared) judge_name(name, name.change->matters ? large : small, rules);
  judge_gains(base, next, costs, large, rules, result.changes);

  auto const effect = [](name_change const& c) {
    return std::pair(c.stands_out() || c.state == limit_state::suspect,
                     std::abs(c.self_change_ns()));
  };
  std::stable_sort(result.changes.begin(), result.changes.end(),
                   [&](auto const& a, auto const& b) { return effect(a) > effect(b); });
  result.base_runs = base.runs();
  result.next_runs = next.runs();
  result.length_ratio = costs.length_ratio();
  for (std::size_t run = 0; run < base.runs(); ++run)
    result.steps += static_cast<double>(base.facts(run).steps) / static_cast<double>(base.runs());
  return result;
}

}  // namespace tracelet::analysis
