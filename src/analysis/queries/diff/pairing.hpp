#pragma once

#include <fmt/core.h>

#include <stdexcept>

#include "analysis/import/runs/run_files.hpp"

namespace tracelet::analysis {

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

/// Puts partners in the same places. Throws if a run has none.
inline void pair_up(std::vector<run_files>& base, std::vector<run_files>& next) {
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

}  // namespace tracelet::analysis
