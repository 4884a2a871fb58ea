#pragma once

#include <fmt/core.h>

#include <cctype>
#include "analysis/base/keyed_list.hpp"

namespace tracelet::analysis {

/// How many bytes the two share at their starts and their ends, in any case. A slip of the keyboard
/// leaves most.
inline std::size_t likeness(std::string_view a, std::string_view b) {
  auto const is_same = [](unsigned char x, unsigned char y) {
    return std::tolower(x) == std::tolower(y);
  };
  return static_cast<std::size_t>(
      (std::mismatch(a.begin(), a.end(), b.begin(), b.end(), is_same).first - a.begin()) +
      (std::mismatch(a.rbegin(), a.rend(), b.rbegin(), b.rend(), is_same).first - a.rbegin()));
}

/// Whether they differ only in case, or by one letter. Not the first: "gpu" is no slip for "cpu".
inline bool is_slip(std::string_view a, std::string_view b) {
  std::size_t const size = std::max(a.size(), b.size());
  std::size_t const shared = likeness(a, b);
  if (a.size() == b.size() && shared == 2 * size) return true;
  return size - std::min(a.size(), b.size()) <= 1 && shared + 1 >= size &&
         likeness(a.substr(0, 1), b.substr(0, 1)) != 0;
}

/// Ends a note on a text that matched nothing with those that there are, the likeliest first.
inline std::string list_near(std::string_view wanted, string_pool const& present) {
  constexpr std::size_t most = 20;
  std::vector<std::string_view> texts;
  string_pool distinct;  // a text may be there in several scopes
  for (std::uint32_t i = 0; i < present.size(); ++i) {
    if (distinct.number(present[i]) == texts.size()) texts.push_back(present[i]);
  }
  std::stable_sort(texts.begin(), texts.end(),
                   [wanted](auto a, auto b) { return likeness(wanted, a) > likeness(wanted, b); });
  std::string list;
  for (std::size_t i = 0; i < std::min(texts.size(), most); ++i) {
    list += fmt::format("{}{}\"", i == 0 ? ": there are \"" : ", \"", texts[i]);
  }
  return texts.size() > most ? list + " and others" : list;
}

}  // namespace tracelet::analysis
