#pragma once

#include "analysis/queries/diff/diff_side.hpp"

namespace tracelet::analysis {

/// What became of the time that a name costs. `unknown`: neither a change nor its absence is shown.
enum class change_kind : std::uint8_t { same, slower, faster, unknown, added, removed };

constexpr std::string_view name_of(change_kind kind) noexcept {
  constexpr std::string_view names[] = {"same", "slower", "faster", "unknown", "added", "removed"};
  return names[static_cast<std::size_t>(kind)];
}

/// What most of a change is due to. `moved` time was there before, under another name or none.
enum class change_reason : std::uint8_t { none, duration, count, tail, inside, novelty, moved };

struct comparison_rules {
  /// The share of the time from which a name matters.
  double matter_percent() const noexcept { return least_share_percent.value_or(1); }

  /// The slowdown that `same` rules out.
  double limit_percent = 10;
  /// Names with less of the time on both sides are left out.
  std::optional<double> least_share_percent = {};
  /// Each run is compared with the one in its place on the other side, which has as many.
  bool is_paired = false;
  /// The chance that noise alone gives any one of the names a verdict.
  double risk = 0.05;
};

/// A name on one side. Calls and times are means per run.
struct name_figures {
  double calls = 0, total_ns = 0, self_ns = 0, typical_ns = 0;
  double share_percent = 0;  // of the total, in the time of all threads or devices
};

/// How a name stands to the limit.
enum class limit_state : std::uint8_t {
  within,
  open,        // it does not seem above, but nothing rules that out
  suspect,     // it matters and seems above, but that may be noise
  regression,  // it is slower beyond noise, and seems above
};

struct name_change {
  static constexpr std::size_t most_runs = 1000;

  diff_side::key key() const { return {name, place}; }
  double self_change_ns() const noexcept { return next.self_ns - base.self_ns; }
  bool is_shared() const noexcept { return base.calls != 0 && next.calls != 0; }
  bool is_in_doubt() const noexcept {
    return state == limit_state::open || state == limit_state::suspect;
  }

  /// Whether there is more to it than noise.
  bool stands_out() const noexcept {
    return kind != change_kind::same && kind != change_kind::unknown;
  }

  std::string name;
  span_place place = span_place::thread;
  name_figures base = {}, next = {};
  bool matters = false;
  change_kind kind = change_kind::unknown;
  change_reason reason = change_reason::none;
  limit_state state = limit_state::within;
  /// Whether its whole interval is on one side of the limit, so that more runs would tell no more.
  bool is_settled = true;
  /// The change in its cost for a run of the base's length.
  double cost_ns = 0;
  /// The same and its interval, in percent.
  std::optional<double> percent = {}, low_percent = {}, high_percent = {};
  /// About how many runs a side would end a doubt, unless even `most_runs` would not.
  std::optional<std::size_t> runs_needed = {};
};

struct comparison {
  /// First the names that stand out or are suspects, then the rest, each by the change in
  /// self time.
  std::vector<name_change> changes;
  std::uint64_t too_small = 0;  // names that were left out
  std::size_t base_runs = 0, next_runs = 0;
  double length_ratio = 1;  // of the new runs, by their counts
  double steps = 0;         // in a run of the base
};

comparison compare_sides(diff_side const& base, diff_side const& next,
                         comparison_rules const& rules);

}  // namespace tracelet::analysis
