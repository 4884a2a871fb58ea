#include "analysis/queries/diff/evidence.hpp"

namespace tracelet::analysis {
namespace {

/// With this many runs a side, a change must be `sign_share` of its margin to seem real. On a
/// busy machine, some small name is always above the limit by chance.
constexpr std::size_t many_runs = 10;
constexpr double sign_share = 0.7;
/// A total takes each disturbance, so every name's has a chance to stray above the limit. One that
/// would cost the run little needs this share.
constexpr double cheap_total_share = 0.85;

change_reason reason_for(evidence const& name, double growth, double body) {
  double const sign = growth > 0 ? 1 : -1;
  change_reason const reason =
      std::max({std::pair(sign * (body - name.count_growth), change_reason::duration),
                std::pair(sign * name.count_growth, change_reason::count),
                std::pair(sign * (growth - body), change_reason::tail)})
          .second;
  bool const is_inside = name.change->base.self_ns < name.change->base.total_ns &&
                         2 * sign * name.own_growth_ns < sign * name.change->cost_ns;
  return reason != change_reason::count && is_inside ? change_reason::inside : reason;
}

/// A name's two intervals, as they stand to the limit.
class weighed_name {
 public:
  weighed_name(evidence const& name, interval_maker const& maker, comparison_rules const& rules)
      : total(name.total.weigh(maker)),
        body(name.body.weigh(maker, name.quiet ? 0.5 : 1)),
        body_evidence(&name.body),
        limit(std::log1p(rules.limit_percent / 100) + interval::rounding),
        name_(&name),
        rules_(&rules) {
    if (!name.quiet) return;
    // It is blind to a change in only some slices, so it must agree with the whole body.
    interval const quiet = name.quiet->weigh(maker, 0.5);
    if (quiet.margin >= body.margin || !body.holds(quiet.change) ||
        (body.is_sure() && !quiet.is_sure()))
      return;
    body = quiet;
    body_evidence = &*name.quiet;
  }

  /// The body speaks for the name if it is sharper, and the total does not contradict it.
  bool has_body() const { return total.holds(body.change) && body.margin < total.margin; }

  interval best() const {
    bool const has_tail = total.low() > 0 && total.change > limit && body.change <= limit;
    bool const says_more = body.is_sure() || (total.high() > limit && !is_open());
    return has_body() && says_more && !has_tail ? body : total;
  }

  /// The tail of a small name is all noise on a busy machine, and cannot cost much.
  bool is_tail_open() const {
    return total.high() > limit && share_of(total.high()) >= rules_->matter_percent();
  }
  bool is_open() const { return is_tail_open() || (body.high() > limit && total.high() > limit); }

  bool body_seems_above() const {
    return has_body() && (is_sign(body, sign_share) || is_costly(body.change));
  }
  bool total_seems_above() const {
    bool const is_cheap = has_body() && !is_costly(total.change);
    return is_sign(total, is_cheap ? cheap_total_share : sign_share) ||
           is_costly(std::min(body.change, total.change));
  }

  interval total, body;
  cost_evidence const* body_evidence;
  double limit;

 private:
  double share_of(double growth) const {
    return name_->change->base.share_percent * std::expm1(growth);
  }
  bool is_sign(interval const& one, double share) const {
    return one.change > limit &&
           (name_->total.values.runs() < many_runs || one.change > share * one.margin);
  }
  /// It would put the whole run above the limit.
  bool is_costly(double growth) const {
    return growth > limit && rules_->limit_percent > 0 && share_of(growth) > rules_->limit_percent;
  }

  evidence const* name_;
  comparison_rules const* rules_;
};

}  // namespace

void judge_name(evidence const& name, interval_maker const& maker, comparison_rules const& rules) {
  name_change& change = *name.change;
  weighed_name const weighed(name, maker, rules);
  interval const found = weighed.best(), &body = weighed.body;
  double const limit = weighed.limit;
  change.percent = 100 * std::expm1(found.change);
  change.low_percent = 100 * std::expm1(found.low());
  change.high_percent = 100 * std::expm1(found.high());
  change.cost_ns = name.total.base_ns * std::expm1(found.change);
  if (found.is_sure()) change.kind = found.change > 0 ? change_kind::slower : change_kind::faster;
  bool const is_suspect =
      change.matters && (weighed.body_seems_above() || weighed.total_seems_above());
  if (change.stands_out() || (is_suspect && found.change > 0))
    change.reason = reason_for(name, found.change, body.change);

  if (change.kind == change_kind::slower && found.change > limit) {
    // A small name's calls come and go with no harm, but slower ones are a sign of worse code.
    if (change.matters || (body.low() > 0 && body.change - name.count_growth > limit))
      change.state = limit_state::regression;
    change.is_settled = found.low() > limit;
  } else if (weighed.is_open()) {
    change.is_settled = false;
    change.state = is_suspect ? limit_state::suspect : limit_state::open;
    bool const needs_body = weighed.body_seems_above() || (!is_suspect && !weighed.is_tail_open());
    cost_evidence const& needed = needs_body ? *weighed.body_evidence : name.total;
    interval const so_far = needs_body ? body : weighed.total;
    // The change is itself in doubt, so this aims no finer than at half of the limit.
    double const wanted = std::max(
        so_far.change > limit ? so_far.change : std::min(limit - so_far.change, limit), limit / 2);
    if (wanted > needed.clock_margin)
      change.runs_needed = maker.runs_for(needed.values, so_far, wanted, name_change::most_runs);
  } else if (!change.stands_out()) {
    change.kind = change_kind::same;
  }
}

}  // namespace tracelet::analysis
