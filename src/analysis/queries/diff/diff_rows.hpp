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
                           (flag, regression), (std::optional<std::string>, reason),
                           (nanoseconds, cost), (flag, device));
};

/// Empty if it has none.
inline std::string_view reason_text(name_change const& change) {
  bool const has_grown = change.cost_ns > 0;
  switch (change.reason) {
    case change_reason::duration: return has_grown ? "slower calls" : "faster calls";
    case change_reason::count: return has_grown ? "more calls" : "fewer calls";
    case change_reason::tail: return has_grown ? "a heavier tail" : "a lighter tail";
    case change_reason::inside: return "the spans inside";
    case change_reason::novelty: return "new";
    case change_reason::moved: return "moved";
    case change_reason::none: break;
  }
  return "";
}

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
          flag{is_gate && change.state == limit_state::regression},
          change.reason != change_reason::none ? std::optional<std::string>(reason_text(change))
                                               : std::nullopt,
          rounded_time(change.cost_ns),
          flag{change.place == span_place::device}};
}

}  // namespace tracelet::analysis
