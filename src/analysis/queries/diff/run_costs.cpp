#include "analysis/queries/diff/run_costs.hpp"

#include <cmath>

namespace tracelet::analysis {
namespace {

constexpr std::vector<double> run_series::*both_sides[] = {&run_series::base, &run_series::next};

double calls_in(diff_side::name_in_run const& run) { return static_cast<double>(run.calls); }

run_series each_run(diff_side const& base, diff_side const& next, auto value) {
  run_series all;
  for (std::size_t run = 0; run < base.runs(); ++run) all.base.push_back(value(base.facts(run)));
  for (std::size_t run = 0; run < next.runs(); ++run) all.next.push_back(value(next.facts(run)));
  return all;
}

/// The median of some counts' ratios if they all agree on it, and otherwise 1.
double common_ratio(std::vector<double> ratios) {
  if (ratios.empty()) return 1;
  std::ranges::sort(ratios);
  double const middle = ratios[(ratios.size() - 1) / 2];
  return ratios.front() > 0 &&
                 std::log(ratios.back() / ratios.front()) <= std::abs(std::log(middle)) / 4
             ? middle
             : 1;
}

double between_one_and(double length, double wanted) {
  return std::clamp(wanted, std::min(length, 1.0), std::max(length, 1.0));
}

}  // namespace

run_series& run_series::operator+=(run_series const& other) {
  for (auto const side : both_sides) {
    (this->*side).resize((other.*side).size());
    std::ranges::transform(this->*side, other.*side, (this->*side).begin(), std::plus());
  }
  return *this;
}

run_values run_series::logarithms(bool is_paired) const {
  double const least = std::max({base_mean(), next_mean(), 100.0}) / 100;
  run_values logs{base, next, is_paired};
  for (std::vector<double>* const side : {&logs.base, &logs.next}) {
    for (double& value : *side) value = std::log(value > 0 ? value : least);
  }
  return logs;
}

run_costs::run_costs(diff_side const& base, diff_side const& next, std::span<key const> matter)
    : base_(&base), next_(&next) {
  lengths_ = each_run(base, next, [](auto const& run) { return static_cast<double>(run.steps); });
  // Steps say how long a run is. Without them, all that is called again and again must agree.
  std::vector<run_series> counts = {lengths_};
  if (std::ranges::count(lengths_.base, 0) + std::ranges::count(lengths_.next, 0) != 0) {
    counts.clear();
    for (key const& name : matter) {
      run_series calls = unscaled(name, calls_in);
      if (std::min(calls.base_mean(), calls.next_mean()) > 1) counts.push_back(std::move(calls));
    }
  }
  std::vector<double> usual(counts.size());
  std::ranges::transform(counts, usual.begin(), &run_series::base_mean);
  for (auto const side : both_sides) {
    for (std::size_t run = 0; run < (lengths_.*side).size(); ++run) {
      std::vector<double> ratios(counts.size());
      for (std::size_t at = 0; at < counts.size(); ++at)
        ratios[at] = (counts[at].*side)[run] / usual[at];
      (lengths_.*side)[run] = common_ratio(std::move(ratios));
    }
  }
}

run_series run_costs::unscaled(key const& name, figure const& value) const {
  auto const of_side = [&](diff_side const& side) {
    std::vector<double> values(side.runs());
    if (auto const found = side.names().find(name); found != side.names().end()) {
      for (diff_side::name_in_run const& run : found->second.runs) values[run.run] = value(run);
    }
    return values;
  };
  return {of_side(*base_), of_side(*next_)};
}

run_series run_costs::of(key const& name, figure const& value, bool holds_loop) const {
  run_series costs = unscaled(name, value);
  run_series const calls = unscaled(name, calls_in);
  bool const is_steady = calls.base_mean() == calls.next_mean();
  run_series const sizes = holds_loop && is_steady ? costs : calls;
  double const usual = sizes.base_mean();
  for (auto const side : both_sides) {
    for (std::size_t run = 0; run < (costs.*side).size(); ++run) {
      double const length = (lengths_.*side)[run];
      (costs.*side)[run] /=
          usual != 0 ? between_one_and(length, (sizes.*side)[run] / usual) : length;
    }
  }
  return costs;
}

run_series run_costs::outside(span_place place) const {
  run_series times = each_run(
      *base_, *next_, [=](auto const& run) { return static_cast<double>(run.outside[place]); });
  for (auto const side : both_sides)
    std::ranges::transform(times.*side, lengths_.*side, (times.*side).begin(), std::divides());
  return times;
}

}  // namespace tracelet::analysis
