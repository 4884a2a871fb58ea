#pragma once

#include "analysis/queries/diff/diff_side.hpp"

namespace tracelet::analysis {

/// What became of a name's typical duration. `unknown`: neither a change nor its absence is shown.
enum class change_kind : std::uint8_t { same, slower, faster, unknown, added, removed };

constexpr std::string_view name_of(change_kind kind) noexcept {
  constexpr std::string_view names[] = {"same", "slower", "faster", "unknown", "added", "removed"};
  return names[static_cast<std::size_t>(kind)];
}

struct comparison_rules {
  /// The slowdown that `same` rules out.
  double limit_percent = 10;
  /// Names with less of the time on both sides are left out.
  double least_share_percent = 0;
  /// Each run is compared with the one in its place on the other side, which has as many.
  bool is_paired = false;
};

/// A name on one side. Calls and times are means per run.
struct name_figures {
  double calls = 0, total_ns = 0, self_ns = 0, typical_ns = 0;
  double share_percent = 0;  // of the total, in the time of all threads or devices
};

struct name_change {
  static constexpr std::size_t most_runs = 1000;

  std::string name;
  span_place place = span_place::thread;
  name_figures base = {}, next = {};
  change_kind kind = change_kind::unknown;
  /// The change in typical duration, and its interval, in percent.
  std::optional<double> percent = {}, low_percent = {}, high_percent = {};
  /// Beyond noise, and above the limit.
  bool is_regression = false;
  /// It is on both sides and no regression, but nothing rules one out.
  bool is_in_doubt = false;
  /// About how many runs a side would end that doubt, unless even `most_runs` would not.
  std::optional<std::size_t> runs_needed = {};

  double self_change_ns() const noexcept { return next.self_ns - base.self_ns; }

  /// Whether there is more to it than noise.
  bool stands_out() const noexcept {
    return kind != change_kind::same && kind != change_kind::unknown;
  }
};

struct comparison {
  /// First the names that stand out or whose calls changed, then the rest, each by the change in
  /// self time.
  std::vector<name_change> changes;
  std::uint64_t too_small = 0;  // names that were left out
};

comparison compare_sides(diff_side const& base, diff_side const& next,
                         comparison_rules const& rules);

}  // namespace tracelet::analysis
