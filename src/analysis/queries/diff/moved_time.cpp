#include "analysis/queries/diff/moved_time.hpp"

#include <cmath>

namespace tracelet::analysis {
namespace {

/// The nearest span around a name that both sides have. Without a name, it is the lanes themselves.
using anchor = std::pair<std::optional<std::string>, span_place>;

anchor anchor_of(diff_side const& base, diff_side const& next, name_change const& change) {
  constexpr int most_levels = 100;  // names may be each other's parents
  diff_side const& side = change.next.calls != 0 ? next : base;
  diff_side::key at = change.key();
  for (int level = 0; level < most_levels; ++level) {
    std::optional<std::string> const& parent = side.names().at(at).parent;
    if (!parent) break;
    at.first = *parent;
    if (!side.names().contains(at)) break;
    if (base.names().contains(at) && next.names().contains(at)) return {parent, change.place};
  }
  return {std::nullopt, change.place};
}

double own_time(diff_side::name_in_run const& run) { return static_cast<double>(run.own_ns); }

/// The names below one anchor that have gained or lost time.
struct neighbourhood {
  std::vector<std::pair<name_change*, double>> gainers;  // with their gains
  run_series costs;                                      // the own times of those and the losers
};

void call_moved(name_change& change) {
  change.reason = change_reason::moved;
  change.state = limit_state::within;
  change.is_settled = true;
  change.cost_ns = 0;
}

void judge(neighbourhood const& near, run_series with_anchor, interval_maker const& maker,
           comparison_rules const& rules) {
  with_anchor += near.costs;
  double const net_ns = near.costs.growth(), limit = std::log1p(rules.limit_percent / 100);
  run_values const values[] = {near.costs.logarithms(rules.is_paired),
                               with_anchor.logarithms(rules.is_paired)};
  interval const alone = maker.of(values[0]), all = maker.of(values[1]);
  bool const is_from_anchor = 2 * with_anchor.growth() < net_ns && all.change <= limit;
  double const most_ns =
      std::ranges::max(near.gainers, {}, [](auto const& g) { return g.second; }).second;
  for (auto const& [change, gain_ns] : near.gainers) {
    bool const is_culprit = gain_ns < 2 * net_ns || (gain_ns == most_ns && alone.change > limit);
    if (is_from_anchor || !is_culprit || gain_ns <= 0) {
      call_moved(*change);
      change->is_settled = gain_ns <= 0 || std::min(alone.high(), all.high()) <= limit;
      continue;
    }
    change->cost_ns = std::min(change->cost_ns, net_ns);
    if (!change->matters) continue;
    if (alone.low() > 0 && all.low() > 0) {
      if (!change->is_shared()) change->state = limit_state::regression;
      continue;
    }
    change->state = limit_state::suspect;
    change->is_settled = false;
    change->runs_needed = maker.runs_for(values[1], all, all.change, name_change::most_runs);
  }
}

}  // namespace

void judge_gains(diff_side const& base, diff_side const& next, run_costs const& costs,
                 interval_maker const& maker, comparison_rules const& rules,
                 std::span<name_change> changes) {
  std::map<diff_side::key, double> gains_inside;
  for (name_change const& change : changes) {
    if (change.next.calls == 0) continue;
    if (auto const& parent = next.names().at(change.key()).parent)
      gains_inside[{*parent, change.place}] += change.cost_ns;
  }
  std::map<anchor, neighbourhood> all;
  for (name_change& change : changes) {
    bool const gains =
        change.kind == change_kind::added ||
        (change.reason == change_reason::count && change.state >= limit_state::suspect);
    bool const loses = change.kind == change_kind::removed || change.kind == change_kind::faster ||
                       change.percent.value_or(0) < -rules.limit_percent;
    if (!gains && !loses) continue;
    anchor const around = anchor_of(base, next, change);
    run_series const own = costs.of(change.key(), own_time);
    double const gain_ns = own.growth() + gains_inside[change.key()];
    // It is put around other spans. An async one's work is counted on the threads.
    bool const only_wraps =
        2 * gain_ns < change.cost_ns ||
        (!change.is_shared() && around == anchor(std::nullopt, span_place::async));
    if (gains && change.is_shared() && !only_wraps && 2 * own.growth() < gain_ns) continue;
    all[around].costs += own;
    if (!gains) continue;
    change.cost_ns = gain_ns;
    if (only_wraps)
      change.matters =
          change.matters && change.place != span_place::async &&
          gain_ns / change.next.total_ns * change.next.share_percent >= rules.matter_percent();
    all[around].gainers.emplace_back(&change, only_wraps && !change.matters ? 0 : gain_ns);
  }
  for (auto const& [around, near] : all) {
    if (near.gainers.empty()) continue;
    auto const& [name, place] = around;
    judge(near, name ? costs.of({*name, place}, own_time, true) : costs.outside(place), maker,
          rules);
  }
}

}  // namespace tracelet::analysis
