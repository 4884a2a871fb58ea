#include "analysis/queries/diff/intervals.hpp"

#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <numeric>

namespace tracelet::analysis {

namespace {

using in_double = boost::math::policies::policy<boost::math::policies::promote_double<false>>;

/// Noise may have tails as heavy as those of Student's t with this many degrees of freedom.
constexpr double tail_freedom = 3;
/// The runs that it takes to leave out the extremes.
constexpr std::size_t runs_to_trim = 5;
/// What each of the ways to weigh the runs gets of the risk. Of few runs, Yuen's interval is a
/// little too narrow.
constexpr double share_of_all = 0.6;
constexpr double share_of_trimmed(std::size_t runs) { return runs < 10 ? 0.25 : 0.4; }

double t_quantile(double freedom, double risk) {
  return quantile(
      complement(boost::math::students_t_distribution<double, in_double>(freedom), risk / 2));
}

trimmed_sample all_of(std::vector<double> const& sorted) { return {sorted, 0, 0}; }

trimmed_sample middle_of(std::vector<double> const& sorted) {
  std::size_t const each =
      std::max(sorted.size() / 5, (std::max<std::size_t>(sorted.size(), 6) - 6) / 3);
  return {sorted, each, each};
}

}  // namespace

double mean_of(std::span<double const> values) {
  return values.empty() ? 0
                        : std::accumulate(values.begin(), values.end(), 0.0) /
                              static_cast<double>(values.size());
}

// One noisy name among quiet ones looks just like one that has changed, so the others' changes can
// only widen this. The two largest may be real.
double beyond_any_noise(std::vector<double> changes) {
  constexpr double least_factor = 1.8, most_factor = 4, of_third = 8;
  changes.resize(std::max<std::size_t>(changes.size(), 3));
  for (double& change : changes) change = std::abs(change);
  std::ranges::nth_element(changes, changes.begin() + 2, std::greater());
  return std::clamp(of_third * changes[2], std::log(least_factor), std::log(most_factor));
}

interval interval_maker::of(run_values values, double share_of_risk) const {
  auto& [base, next, is_paired] = values;
  if (base.size() + next.size() == 2) return {values.change(), blind_margin_};
  std::vector<double> changes(is_paired ? next.size() : 0);
  for (std::size_t at = 0; at < changes.size(); ++at) changes[at] = next[at] - base[at];
  for (std::vector<double>* const list : {&base, &next, &changes}) std::ranges::sort(*list);
  auto const weigh = [&](auto part, double share) {
    return values.is_paired ? of_pairs(part(changes), share)
                            : of_sides(part(values.base), part(values.next), share);
  };
  interval best = weigh(all_of, share_of_risk * share_of_all);
  if (values.runs() >= runs_to_trim) {
    // Leaving out runs must not hide a change that all of them together show.
    interval const trimmed = weigh(middle_of, share_of_risk * share_of_trimmed(values.runs()));
    if (trimmed.margin < best.margin && best.holds(trimmed.change)) best = trimmed;
  }
  // With so few runs, Student's t allows for noise that no machine has.
  constexpr double of_error = 10;
  if (values.runs() <= 3)
    best.margin = std::min(best.margin, std::max(blind_margin_, of_error * best.error));
  return best;
}

interval interval_maker::of_pairs(trimmed_sample const& changes, double share_of_risk) const {
  double const error = std::sqrt(changes.variance_of_mean());
  return {changes.mean, quantile(changes.kept - 1, share_of_risk) * error, error};
}

// Many runs on one side cannot vouch for a few on the other: not for their scatter, nor their
// tails.
interval interval_maker::of_sides(trimmed_sample const& base, trimmed_sample const& next,
                                  double share_of_risk) const {
  double const freedom = base.kept + next.kept - 2;
  double const pooled = (base.squares + next.squares) / freedom * (1 / base.kept + 1 / next.kept);
  double const error =
      std::sqrt(std::max(pooled, base.variance_of_mean() + next.variance_of_mean()));
  return {
      next.mean - base.mean,
      quantile(std::min(freedom, tail_freedom * std::min(base.kept, next.kept)), share_of_risk) *
          error,
      error};
}

double interval_maker::quantile(double freedom, double share_of_risk) const {
  auto const [known, is_new] = quantiles_.try_emplace({freedom, share_of_risk});
  if (is_new) known->second = t_quantile(freedom, risk_ * share_of_risk);
  return known->second;
}

double interval_maker::margin_of_sum(std::span<scatter const> parts) const {
  double variance = 0, denominator = 0;
  for (scatter const part : parts) {
    variance += part.variance;
    denominator += part.variance * part.variance / part.freedom;
  }
  // A few calls would allow for any noise too.
  return denominator == 0 ? 0
                          : std::min(t_quantile(variance * variance / denominator, risk_), 10.0) *
                                std::sqrt(variance);
}

std::optional<std::size_t> interval_maker::runs_for(run_values const& values, interval found,
                                                    double wanted, std::size_t most) const {
  constexpr double usual_noise = 0.04;
  bool const is_blind = values.base.size() + values.next.size() == 2;
  double const noise =
      is_blind ? usual_noise : found.error * std::sqrt(static_cast<double>(values.runs()));
  for (std::size_t runs = std::max<std::size_t>(values.runs() + 1, 3); runs <= most;
       runs += 1 + runs / 10) {
    auto const count = static_cast<double>(runs);
    if (quantile((values.is_paired ? 1 : 2) * (count - 1), share_of_all) * noise /
            std::sqrt(count) <=
        wanted)
      return runs;
  }
  return std::nullopt;
}

}  // namespace tracelet::analysis
