#pragma once

#include <cstdint>
#include <string>
#include <tracelet/analysis/time_window.hpp>
#include <vector>

namespace tracelet {
inline namespace TRACELET_READING_ABI {

enum class group_by : std::uint8_t { name, category, thread, process, argument, step, site };

struct group_key {
  group_by by = group_by::name;
  /// The key, for `group_by::argument`.
  std::string argument = {};
};

/// The value is as a table shows it: text as it is, and all else as JSON.
struct argument_value {
  std::string key, value;
};

/// Which spans a summary counts, and in which rows.
struct summary_options {
  group_by by = group_by::name;
  /// The key, for `group_by::argument`.
  std::string argument = {};
  /// If not empty, other spans are left out before nesting, so their time is their parents' own.
  std::vector<std::string> categories = {};
  /// Spans are cut to it.
  time_window window = {};
  /// Each name's first calls in each process, and for each value of `argument`, do not count. They
  /// still are not their parents' own time.
  std::uint64_t skip_calls = 0;
  /// Reads "ProfilerStep#7" as "ProfilerStep*".
  bool fold_steps = false;
  /// These split the rows of `by` further.
  std::vector<group_key> then_by = {};
  /// Globs. If not empty, other spans do not count, and still are not their parents' own time.
  std::vector<std::string> names = {};
  /// The same for the spans that start in or before the first steps.
  std::uint64_t skip_steps = 0;
  /// The same for the spans that do not have, for each of these keys, one of its values.
  std::vector<argument_value> where = {};
};

}  // namespace TRACELET_READING_ABI
}  // namespace tracelet
