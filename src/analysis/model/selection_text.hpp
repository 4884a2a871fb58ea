#pragma once

#include "analysis/model/selection_rules.hpp"

// Selections as people type them, to the command and in Python. Text that is wrong throws
// `std::invalid_argument`.
namespace tracelet::analysis {

[[noreturn]] void reject(std::string_view given, std::string_view expected);

std::uint64_t parse_whole_number(std::string_view given);
/// A time with a unit, such as "1.5s" or "200us".
std::int64_t parse_duration(std::string_view given);
/// The items between commas. In a glob, one may be escaped or in a set.
std::vector<std::string> parse_lists(std::vector<std::string> const& lists, bool are_globs);
/// "KEY=VALUE".
argument_value parse_argument_value(std::string_view given);
void parse_grouping(std::string_view given, summary_options& into);

class window_text {
 public:
  void from(std::string_view given);
  void to(std::string_view given);
  void last(std::string_view given) { last_ns_ = parse_duration(given); }

  /// Throws if the window is empty.
  time_window get() const;

 private:
  time_window window_;
  std::int64_t last_ns_ = -1;
};

/// The command's options that would give this selection.
std::string options_text(summary_options const& selection);

}  // namespace tracelet::analysis
