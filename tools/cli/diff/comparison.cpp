#include "diff/comparison.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <utility>

namespace tracelet::cli {

std::optional<double> estimate_error::margin(double risk) const {
  if (!known_) return std::nullopt;
  if (welch_denominator_ == 0) return 0;
  using in_double = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
  // Welch and Satterthwaite's degrees of freedom.
  boost::math::students_t_distribution<double, in_double> const t(variance_ * variance_ /
                                                                  welch_denominator_);
  return quantile(complement(t, risk / 2)) * std::sqrt(variance_);
}

namespace {

/// The chance that noise alone puts any one of the names outside its interval.
constexpr double diff_risk = 0.05;

/// A name's typical duration on one side. It is a logarithm, since both noise and change tend to
/// be shares of the duration.
class typical_duration {
 public:
  /// No duration counts as less than `least_ns`, which is positive.
  typical_duration(diff_side::name_runs const& runs, double least_ns)
      : runs_(&runs), least_ns_(least_ns), logs_(sorted_logs()) {}

  trimmed_sample const& logs() const noexcept { return logs_; }

  /// Adds the error that the calls' scatter causes. False if a run has a single call.
  bool add_error_within_runs(estimate_error& error) const {
    for (diff_side::name_in_run const& run : *runs_) {
      trimmed_sample const& calls = run.durations_ns;
      if (calls.kept < 2) return false;
      double const scale = std::max(calls.mean, least_ns_) * static_cast<double>(runs_->size());
      error.add(calls.squares / (calls.kept * (calls.kept - 1)) / (scale * scale), calls.kept - 1);
    }
    return true;
  }

 private:
  std::vector<double> sorted_logs() const {
    std::vector<double> logs;
    for (auto const& run : *runs_) {
      logs.push_back(std::log(std::max(run.durations_ns.mean, least_ns_)));
    }
    std::sort(logs.begin(), logs.end());
    return logs;
  }

  diff_side::name_runs const* runs_;
  double least_ns_;
  trimmed_sample logs_;
};

/// Enough runs show all the noise there is, and unlike the calls' scatter they leave out what
/// repeats in each run, such as layers of two sizes. With fewer, the wider margin holds.
std::optional<double> log_margin(typical_duration const& base, typical_duration const& next,
                                 double risk) {
  estimate_error within, between;
  // The sides' scatter is pooled, so that a single run can be judged against a folder.
  trimmed_sample const &a = base.logs(), &b = next.logs();
  if (double const freedom = a.kept + b.kept - 2; freedom > 0) {
    between.add((a.squares + b.squares) / freedom * (1 / a.kept + 1 / b.kept), freedom);
  }
  constexpr double enough_runs = 3;
  if (std::min(a.kept, b.kept) >= enough_runs) return between.margin(risk);
  if (!base.add_error_within_runs(within) || !next.add_error_within_runs(within)) within = {};
  return std::max(within.margin(risk), between.margin(risk));
}

name_figures mean_figures(diff_side::name_runs const& runs, std::size_t all_runs) {
  name_figures sum;
  for (diff_side::name_in_run const& run : runs) {
    sum.calls += static_cast<double>(run.calls);
    sum.self_ns += static_cast<double>(run.self_ns);
  }
  auto const count = static_cast<double>(all_runs);
  return {sum.calls / count, sum.self_ns / count,
          std::exp(typical_duration(runs, 0.1).logs().mean)};
}

void judge(name_change& change, diff_side::name_runs const& base_runs,
           diff_side::name_runs const& next_runs, double grain_ns, double risk) {
  typical_duration const base(base_runs, grain_ns), next(next_runs, grain_ns);
  double const growth = next.logs().mean - base.logs().mean;
  change.percent = 100 * std::expm1(growth);
  std::optional<double> const margin = log_margin(base, next, risk);
  if (!margin) return;
  // However many calls agree, a clock may be off by its grain in each of them.
  double const clock_margin = std::log1p(grain_ns / std::exp(base.logs().mean));
  double const widest = std::max(*margin, clock_margin);
  change.low_percent = 100 * std::expm1(growth - widest);
  change.high_percent = 100 * std::expm1(growth + widest);
  constexpr double rounding = 1e-9;
  if (std::abs(growth) <= widest + rounding) {
    change.kind = change_kind::same;
  } else {
    change.kind = growth > 0 ? change_kind::slower : change_kind::faster;
  }
}

}  // namespace

std::vector<name_change> compare_sides(diff_side const& base, diff_side const& next) {
  auto const shared = std::count_if(base.names().begin(), base.names().end(),
                                    [&](auto const& n) { return next.names().contains(n.first); });
  double const grain_ns = std::max({base.grain_ns(), next.grain_ns(), 1.0});
  std::vector<name_change> changes;
  for (auto const& [key, runs] : base.names()) {
    name_change change{key.first, key.second, mean_figures(runs, base.runs())};
    if (auto const found = next.names().find(key); found != next.names().end()) {
      change.next = mean_figures(found->second, next.runs());
      judge(change, runs, found->second, grain_ns, diff_risk / static_cast<double>(shared));
    } else {
      change.kind = change_kind::removed;
    }
    changes.push_back(std::move(change));
  }
  for (auto const& [key, runs] : next.names()) {
    if (base.names().contains(key)) continue;
    changes.push_back(
        {key.first, key.second, {}, mean_figures(runs, next.runs()), change_kind::added});
  }
  auto const effect = [](name_change const& c) {
    return std::pair(c.stands_out() || c.base.calls != c.next.calls, std::abs(c.self_change_ns()));
  };
  std::stable_sort(changes.begin(), changes.end(),
                   [&](auto const& a, auto const& b) { return effect(a) > effect(b); });
  return changes;
}

}  // namespace tracelet::cli
