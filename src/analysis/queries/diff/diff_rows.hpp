#pragma once

#include <cmath>

#include "analysis/queries/diff/comparison.hpp"
#include "analysis/queries/row_types.hpp"

namespace tracelet::analysis {

struct diff_row {
  BOOST_HANA_DEFINE_STRUCT(diff_row, (std::string, name), (std::string, verdict),
                           (double, base_calls), (double, new_calls), (nanoseconds, base_self),
                           (nanoseconds, self_change), (std::optional<nanoseconds>, base_typical),
                           (std::optional<nanoseconds>, new_typical),
                           (std::optional<percentage>, change_percent),
                           (std::optional<percentage>, low_percent),
                           (std::optional<percentage>, high_percent), (flag, async),
                           (flag, regression), (flag, device));
};

inline diff_row make_diff_row(name_change const& change, bool is_gate) {
  auto const typical = [&](name_figures const& side) {
    return side.calls != 0 ? std::optional(rounded_time(side.typical_ns)) : std::nullopt;
  };
  // Two calls may allow for a factor with hundreds of digits, which is no bound to speak of.
  auto const share = [](std::optional<double> percent, double most = INFINITY) {
    return percent && *percent < most ? std::optional(percentage{*percent}) : std::nullopt;
  };
  return {change.name,
          std::string(name_of(change.kind)),
          change.base.calls,
          change.next.calls,
          rounded_time(change.base.self_ns),
          rounded_time(change.self_change_ns()),
          typical(change.base),
          typical(change.next),
          share(change.percent),
          share(change.low_percent),
          share(change.high_percent, 1e8),
          flag{change.place == span_place::async},
          flag{is_gate && change.is_regression},
          flag{change.place == span_place::device}};
}

}  // namespace tracelet::analysis
