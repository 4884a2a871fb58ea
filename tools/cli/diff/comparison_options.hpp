#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/export/table.hpp"
#include "analysis/import/runs/run_files.hpp"
#include "analysis/queries/diff/comparison.hpp"
#include "common/options.hpp"

namespace tracelet::cli {

/// In which "run2" comes before "run10".
inline bool is_naturally_before(std::string_view a, std::string_view b) {
  auto const take_number = [](std::string_view& text) {
    std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
    text.remove_prefix(digits.size());
    while (digits.size() > 1 && digits.front() == '0') digits.remove_prefix(1);
    return std::pair(digits.size(), digits);
  };
  auto const is_digit = [](char c) { return c >= '0' && c <= '9'; };
  while (!a.empty() && !b.empty()) {
    if (is_digit(a[0]) && is_digit(b[0])) {
      if (auto const x = take_number(a), y = take_number(b); x != y) return x < y;
    } else if (a[0] != b[0]) {
      return a < b;
    } else {
      a.remove_prefix(1);
      b.remove_prefix(1);
    }
  }
  return a < b;
}

/// --paired and --min-share.
class comparison_options {
 public:
  void declare(option_list& options) {
    options.flag("--paired", "The runs were made in turns: compare each with its partner",
                 rules.is_paired);
    options.value({"--min-share", "PERCENT", "Ignore names with less than this share of the time"},
                  percent_into(rules.least_share_percent, 100));
  }

  /// Puts partners in the same places. Throws if a run has none.
  void pair_up(std::vector<run_files>& base, std::vector<run_files>& next) const {
    if (!rules.is_paired) return;
    if (base.size() != next.size()) {
      throw std::invalid_argument(
          fmt::format("--paired needs as many runs on each side, but there are {} base and {} new",
                      base.size(), next.size()));
    }
    for (std::vector<run_files>* side : {&base, &next}) {
      std::stable_sort(side->begin(), side->end(), [](auto const& a, auto const& b) {
        return is_naturally_before(a.name(), b.name());
      });
    }
  }

  /// Those that are set, each behind a space.
  std::string text() const {
    return fmt::format("{}{}", rules.is_paired ? " --paired" : "",
                       rules.least_share_percent != 0
                           ? " --min-share " + readable_text(rules.least_share_percent)
                           : "");
  }

  comparison_rules rules;
};

}  // namespace tracelet::cli
