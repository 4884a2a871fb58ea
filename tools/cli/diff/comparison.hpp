#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "diff/diff_side.hpp"

namespace tracelet::cli {

/// What became of a name's typical duration. `unknown`: too few calls to tell noise from change.
enum class change_kind : std::uint8_t { same, slower, faster, unknown, added, removed };

constexpr std::string_view name_of(change_kind kind) noexcept {
  constexpr std::string_view names[] = {"same", "slower", "faster", "unknown", "added", "removed"};
  return names[static_cast<std::size_t>(kind)];
}

/// A name on one side. Calls and self time are means per run.
struct name_figures {
  double calls = 0, self_ns = 0, typical_ns = 0;
};

struct name_change {
  std::string name;
  bool async = false;
  name_figures base = {}, next = {};
  change_kind kind = change_kind::unknown;
  /// The change in typical duration, and its interval, in percent.
  std::optional<double> percent = {}, low_percent = {}, high_percent = {};

  double self_change_ns() const noexcept { return next.self_ns - base.self_ns; }
  /// Whether there is more to it than noise.
  bool stands_out() const noexcept {
    return kind != change_kind::same && kind != change_kind::unknown;
  }
};

/// A row for each name of either side: first those that stand out or whose calls changed, then the
/// rest, each by the change in self time.
std::vector<name_change> compare_sides(diff_side const& base, diff_side const& next);

}  // namespace tracelet::cli
