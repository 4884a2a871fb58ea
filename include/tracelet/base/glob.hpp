#pragma once

#include <cstddef>
#include <string_view>
#include <tracelet/base/compiler.hpp>
#include <tracelet/base/utf8.hpp>

// Globs as in a shell: *, ?, [a-c] or [!a-c] of ASCII characters, and \ before one that is meant
// literally. Not fnmatch, which is missing on Windows and depends on the locale.

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

// These two give the length of the element that starts `glob`, or 0 if it is not closed.

TRACELET_DETAIL_COLD constexpr std::size_t set_length(std::string_view glob) noexcept {
  std::size_t close = glob.size() > 1 && glob[1] == '!' ? 3 : 2;
  while (close < glob.size() && glob[close] != ']') ++close;
  return close < glob.size() ? close + 1 : 0;
}

constexpr std::size_t glob_element(std::string_view glob) noexcept {
  if (glob[0] == '\\') return glob.size() > 1 ? 2 : 0;
  return glob[0] == '[' ? set_length(glob) : 1;
}

TRACELET_DETAIL_COLD constexpr bool is_valid_glob(std::string_view glob) noexcept {
  for (std::size_t length = 0; !glob.empty(); glob.remove_prefix(length)) {
    if ((length = glob_element(glob)) == 0) return false;
  }
  return true;
}

/// How many bytes of `text` a ? or a set matches: 0, or those of one character.
TRACELET_DETAIL_LIGHT constexpr std::size_t match_wildcard(std::string_view element,
                                                           std::string_view text) noexcept {
  std::size_t const valid = character_length(text);
  std::size_t const length = valid != 0 ? valid : 1;
  if (element[0] == '?') return length;
  bool const negated = element[1] == '!';
  bool listed = false;
  for (std::size_t i = negated ? 2 : 1; i + 1 < element.size(); ++i) {
    char const first = element[i];
    if (i + 3 < element.size() && element[i + 1] == '-') i += 2;
    listed = listed || (text[0] >= first && text[0] <= element[i]);
  }
  return listed != negated ? length : 0;
}

/// The same for any element other than *.
constexpr std::size_t match_element(std::string_view element, std::string_view text) noexcept {
  if (element[0] == '?' || element[0] == '[') return match_wildcard(element, text);
  return element.back() == text[0] ? 1 : 0;
}

/// Whether a valid glob matches all of `text`. Only the last * is ever tried again, so the time is
/// at most the product of the lengths.
TRACELET_DETAIL_LIGHT inline bool matches_glob(std::string_view glob,
                                               std::string_view text) noexcept {
  std::string_view star_glob;
  std::string_view star_text;
  while (!text.empty() || glob.starts_with('*')) {
    if (glob.starts_with('*')) {
      glob.remove_prefix(1);
      if (glob.empty()) return true;
      star_glob = glob;
      star_text = text;
      continue;
    }
    std::size_t const length = glob.empty() ? 0 : glob_element(glob);
    if (std::size_t const taken = length != 0 ? match_element({glob.data(), length}, text) : 0) {
      glob.remove_prefix(length);
      text.remove_prefix(taken);
    } else if (!star_text.empty()) {
      star_text.remove_prefix(match_wildcard("?", star_text));
      glob = star_glob;
      text = star_text;
    } else {
      return false;
    }
  }
  return glob.empty();
}

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
