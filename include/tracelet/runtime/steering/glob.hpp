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

/// The length of the element that starts `glob`, or 0 if it is not closed.
constexpr std::size_t glob_element(std::string_view glob) noexcept {
  if (glob[0] == '\\') return glob.size() > 1 ? 2 : 0;
  if (glob[0] != '[') return 1;
  return glob.find(']', glob.starts_with("[!") ? 3 : 2) + 1;
}

constexpr bool is_valid_glob(std::string_view glob) noexcept {
  for (std::size_t length = 0; !glob.empty(); glob.remove_prefix(length)) {
    if ((length = glob_element(glob)) == 0) return false;
  }
  return true;
}

/// How many bytes of `text` one element other than * matches: 0, or those of one character.
constexpr std::size_t match_element(std::string_view element, std::string_view text) noexcept {
  if (element[0] != '?' && element[0] != '[') return element.back() == text[0] ? 1 : 0;
  std::size_t const length = character_length(text) > 1 ? character_length(text) : 1;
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

/// Whether a valid glob matches all of `text`. Only the last * is ever tried again, so the time is
/// at most the product of the lengths.
TRACELET_DETAIL_NOINLINE inline bool matches_glob(std::string_view glob,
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
      star_text.remove_prefix(match_element("?", star_text));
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
