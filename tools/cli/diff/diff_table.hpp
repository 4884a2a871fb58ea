#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>

#include "diff/comparison.hpp"
#include "table/table.hpp"

namespace tracelet::cli {

struct diff_row {
  BOOST_HANA_DEFINE_STRUCT(diff_row, (std::string, name), (std::string, verdict),
                           (double, base_calls), (double, new_calls), (nanoseconds, base_self),
                           (nanoseconds, self_change), (std::optional<nanoseconds>, base_typical),
                           (std::optional<nanoseconds>, new_typical),
                           (std::optional<percentage>, change_percent),
                           (std::optional<percentage>, low_percent),
                           (std::optional<percentage>, high_percent), (mark, async),
                           (mark, regression));
};

/// Whether a name is slower by more than noise, and by more than `percent`.
inline bool is_regression(name_change const& change, double percent) noexcept {
  return change.kind == change_kind::slower && change.percent > percent;
}

/// Whether a name is on both sides, and nothing rules out that it is over `percent` slower.
inline bool may_be_slower(name_change const& change, double percent) noexcept {
  return change.percent && change.high_percent.value_or(INFINITY) > percent;
}

/// The slowdown in percent that `same` rules out, if no gate says otherwise.
inline constexpr double notable_percent = 10;

inline diff_row make_diff_row(name_change const& change, std::optional<double> gate_percent) {
  bool const in_doubt = change.kind == change_kind::same &&
                        may_be_slower(change, gate_percent.value_or(notable_percent));
  auto const time = [](double ns) {
    return nanoseconds(std::llround(std::clamp(ns, -9e18, 9e18)));
  };
  auto const typical = [&](name_figures const& side) {
    return side.calls != 0 ? std::optional(time(side.typical_ns)) : std::nullopt;
  };
  // Two calls may allow for a factor with hundreds of digits, which is no bound to speak of.
  auto const share = [](std::optional<double> percent, double most = INFINITY) {
    return percent && *percent < most ? std::optional(percentage{*percent}) : std::nullopt;
  };
  return {change.name,
          std::string(name_of(in_doubt ? change_kind::unknown : change.kind)),
          change.base.calls,
          change.next.calls,
          time(change.base.self_ns),
          time(change.self_change_ns()),
          typical(change.base),
          typical(change.next),
          share(change.percent),
          share(change.low_percent),
          share(change.high_percent, 1e8),
          mark{change.async},
          mark{gate_percent && is_regression(change, *gate_percent)}};
}

}  // namespace tracelet::cli
