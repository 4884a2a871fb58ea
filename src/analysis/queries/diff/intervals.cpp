#include "analysis/queries/diff/intervals.hpp"

#include <boost/math/distributions/fisher_f.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <boost/math/special_functions/trigamma.hpp>
#include <cmath>
#include <numeric>

namespace tracelet::analysis {

namespace {

using in_double = boost::math::policies::policy<boost::math::policies::promote_double<false>>;

/// Fewer names say too little about each other.
constexpr std::size_t least_names = 8;
/// Noise may have tails as heavy as those of Student's t with this many degrees of freedom.
constexpr double tail_freedom = 3;
/// What is spent on intervals that leave out disturbed runs.
constexpr double outlier_risk_share = 0.1;

double t_quantile(double freedom, double risk) {
  return quantile(
      complement(boost::math::students_t_distribution<double, in_double>(freedom), risk / 2));
}

double mean_of(std::span<double const> values) {
  return values.empty() ? 0
                        : std::accumulate(values.begin(), values.end(), 0.0) /
                              static_cast<double>(values.size());
}

double squares_of(std::span<double const> values) {
  double const mean = mean_of(values);
  double sum = 0;
  for (double const value : values) sum += (value - mean) * (value - mean);
  return sum;
}

double median_of(std::vector<double>& values) {
  std::sort(values.begin(), values.end());
  return std::midpoint(values[(values.size() - 1) / 2], values[values.size() / 2]);
}

double trigamma(double x) { return boost::math::trigamma(x, in_double()); }

}  // namespace

scatter run_values::noise() const {
  auto const freedom = static_cast<double>(base.size() + next.size()) - (base.empty() ? 1 : 2);
  return freedom > 0 ? scatter{(squares_of(base) + squares_of(next)) / freedom, freedom}
                     : scatter();
}

double run_values::change() const { return mean_of(next) - mean_of(base); }

scatter common_noise(std::span<scatter const> names) {
  std::vector<double> logs, freedoms;
  double chance_spread = 0;
  for (scatter const own : names) {
    if (own.freedom == 0) continue;
    logs.push_back(std::log(own.variance));
    freedoms.push_back(own.freedom);
    chance_spread += trigamma(own.freedom / 2);
  }
  if (logs.size() < least_names) return {};
  // The more the names' variances differ beyond chance, the less one says of another.
  auto const count = static_cast<double>(logs.size());
  double const spread = squares_of(logs) / (count - 1) - chance_spread / count;
  double freedom = tail_freedom;
  while (freedom > 0.1 && trigamma(freedom / 2) < spread) freedom *= 0.9;
  boost::math::fisher_f_distribution<double, in_double> const ratio(median_of(freedoms), freedom);
  return {std::exp(median_of(logs)) / median(ratio), freedom};
}

scatter common_noise_of_changes(std::vector<double> changes) {
  if (changes.size() < least_names) return {};
  double const middle = median_of(changes);
  for (double& change : changes) change = std::abs(change - middle);
  double const scale = median_of(changes) / t_quantile(tail_freedom, 0.5);
  return {scale * scale, tail_freedom};
}

/// The runs of one side, or all but a few of them.
struct interval_maker::subset {
  double count, mean, squares;
  double share_of_risk;
};

// Any run might be left out, so all such subsets share the risk. Only those without the extremes
// can be the narrowest.
std::vector<interval_maker::subset> interval_maker::subsets_of(std::span<double const> sorted) {
  if (sorted.empty()) return {{0, 0, 0, 1}};
  std::size_t const most = std::min<std::size_t>(sorted.size() / 5, 4);
  std::vector<subset> all;
  double choices = 1;
  for (std::size_t dropped = 0; dropped <= most; ++dropped) {
    double const share = dropped == 0 ? 1 - outlier_risk_share
                                      : outlier_risk_share / static_cast<double>(most) / choices;
    for (std::size_t first = 0; first <= dropped; ++first) {
      std::span<double const> const kept = sorted.subspan(first, sorted.size() - dropped);
      all.push_back({static_cast<double>(kept.size()), mean_of(kept), squares_of(kept), share});
    }
    choices *= static_cast<double>(sorted.size() - dropped) / static_cast<double>(dropped + 1);
  }
  return all;
}

std::optional<interval> interval_maker::between_runs(run_values values) const {
  std::sort(values.base.begin(), values.base.end());
  std::sort(values.next.begin(), values.next.end());
  std::optional<interval> narrowest;
  std::vector<subset> const nexts = subsets_of(values.next);
  for (subset const& base : subsets_of(values.base)) {
    for (subset const& next : nexts) {
      std::optional<interval> const found = of_subsets(base, next);
      if (found && (!narrowest || found->margin < narrowest->margin)) narrowest = found;
    }
  }
  return narrowest;
}

std::optional<interval> interval_maker::of_subsets(subset const& base, subset const& next) const {
  bool const is_paired = base.count == 0;
  double const own_freedom = base.count + next.count - (is_paired ? 1 : 2);
  double freedom = own_freedom + common_.freedom;
  if (freedom == 0) return std::nullopt;
  double variance =
      moderated({own_freedom > 0 ? (base.squares + next.squares) / own_freedom : 0, own_freedom});
  variance *= 1 / next.count + (is_paired ? 0 : 1 / base.count);
  if (!is_paired) {
    // Many runs on one side cannot vouch for a few on the other: not for their scatter, nor their
    // tails.
    auto const alone = [](subset const& s) {
      return s.count > 1 ? s.squares / (s.count - 1) / s.count : 0;
    };
    variance = std::max(variance, alone(base) + alone(next));
    freedom = std::min(freedom, tail_freedom * std::min(base.count, next.count));
  }
  return interval{next.mean - base.mean,
                  quantile(freedom, base.share_of_risk * next.share_of_risk) * std::sqrt(variance)};
}

/// A name that seems quieter than the others may have been lucky. One that seems noisier is
/// believed.
double interval_maker::moderated(scatter own) const noexcept {
  double const sum = own.variance * own.freedom + common_.variance * common_.freedom;
  return std::max(own.variance, sum / (own.freedom + common_.freedom));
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
  return denominator == 0
             ? 0
             : t_quantile(variance * variance / denominator, risk_) * std::sqrt(variance);
}

std::optional<std::size_t> interval_maker::runs_for(run_values const& values, double wanted,
                                                    std::size_t most) const {
  scatter const own = values.noise();
  double const variance = own.freedom + common_.freedom > 0 ? moderated(own) : 0;
  double const sides = values.base.empty() ? 1 : 2;
  for (std::size_t runs = std::max<std::size_t>(
           std::min(values.base.empty() ? most : values.base.size(), values.next.size()) + 1, 3);
       runs <= most; runs += 1 + runs / 10) {
    auto const count = static_cast<double>(runs);
    if (quantile(sides * (count - 1) + common_.freedom, 1 - outlier_risk_share) *
            std::sqrt(sides * variance / count) <=
        wanted)
      return runs;
  }
  return std::nullopt;
}

}  // namespace tracelet::analysis
