#pragma once

#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <string>
#include <string_view>
#include <tracelet/base/compiler.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// A number's digits, without the heap.
class decimal {
 public:
  TRACELET_DETAIL_COLD explicit decimal(std::uint64_t value) noexcept {
    do {
      digits_[--first_] = static_cast<char>('0' + value % 10);
    } while ((value /= 10) != 0);
  }
  operator std::string_view() const noexcept { return {digits_ + first_, sizeof digits_ - first_}; }

 private:
  char digits_[20]{};
  std::size_t first_ = sizeof digits_;
};

inline constexpr char null_character_bytes[1]{};
inline constexpr std::string_view null_character(null_character_bytes, 1);

using text_parts = std::initializer_list<std::string_view>;

/// One call, where each `+` on strings would be inlined at its own cost in compile time.
TRACELET_DETAIL_COLD inline std::string join(text_parts parts) {
  std::string text;
  for (std::string_view const part : parts) text.append(part);
  return text;
}

/// Returns the size of all parts, for which `to` has room.
TRACELET_DETAIL_COLD inline std::size_t copy_parts(char* to, text_parts parts) noexcept {
  std::size_t size = 0;
  for (std::string_view const part : parts) {
    if (!part.empty()) std::memcpy(to + size, part.data(), part.size());
    size += part.size();
  }
  return size;
}

// These stand for `string_view`'s own comparisons in the engine, where each use of those would be
// inlined at its own cost in compile time.

TRACELET_DETAIL_COLD inline bool starts_with(std::string_view text,
                                             std::string_view prefix) noexcept {
  return prefix.empty() || (text.size() >= prefix.size() &&
                            std::memcmp(text.data(), prefix.data(), prefix.size()) == 0);
}

TRACELET_DETAIL_COLD inline bool is_same_text(std::string_view a, std::string_view b) noexcept {
  return a.size() == b.size() && starts_with(a, b);
}

TRACELET_DETAIL_COLD inline bool ends_with(std::string_view text,
                                           std::string_view suffix) noexcept {
  return text.size() >= suffix.size() &&
         starts_with({text.data() + text.size() - suffix.size(), suffix.size()}, suffix);
}

TRACELET_DETAIL_COLD inline bool contains(std::string_view text, std::string_view part) noexcept {
  while (!text.empty() && !starts_with(text, part)) text.remove_prefix(1);
  return !text.empty();
}

/// The index of the first of `prefixes` that `text` starts with, or their number.
TRACELET_DETAIL_COLD inline std::size_t find_prefix(std::string_view text,
                                                    text_parts prefixes) noexcept {
  std::size_t index = 0;
  while (index < prefixes.size() && !starts_with(text, prefixes.begin()[index])) ++index;
  return index;
}

inline std::string_view without_suffix(std::string_view text, std::string_view suffix) noexcept {
  if (ends_with(text, suffix)) text.remove_suffix(suffix.size());
  return text;
}

/// A path up to and with its last separator, of any system.
TRACELET_DETAIL_COLD inline std::string_view folder_of(std::string_view path) noexcept {
  while (!path.empty() && path.back() != '/' && path.back() != '\\') path.remove_suffix(1);
  return path;
}

/// Whether `text` is the word `lower`, in any case.
TRACELET_DETAIL_COLD inline bool is_word(std::string_view text, std::string_view lower) noexcept {
  bool same = text.size() == lower.size();
  for (std::size_t i = 0; same && i < text.size(); ++i) {
    same = (text[i] >= 'A' && text[i] <= 'Z' ? text[i] - 'A' + 'a' : text[i]) == lower[i];
  }
  return same;
}

/// Reads all of `text` as a number of at most 18 digits.
TRACELET_DETAIL_COLD constexpr bool parse_count(std::string_view text,
                                                std::int64_t& value) noexcept {
  if (text.empty() || text.size() > 18) return false;
  std::int64_t parsed = 0;
  for (char const c : text) {
    if (c < '0' || c > '9') return false;
    parsed = parsed * 10 + (c - '0');
  }
  value = parsed;
  return true;
}

/// Without the white space that a script or a settings file leaves around a value.
TRACELET_DETAIL_COLD constexpr std::string_view trim(std::string_view text) noexcept {
  auto const is_space = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

/// Takes the text before the first `end`, or else all of it, off `text`, and gives it trimmed.
TRACELET_DETAIL_COLD constexpr std::string_view take_until(std::string_view& text,
                                                           char end) noexcept {
  std::size_t size = 0;
  while (size < text.size() && text[size] != end) ++size;
  std::string_view const taken(text.data(), size);
  text.remove_prefix(size < text.size() ? size + 1 : size);
  return trim(taken);
}

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
