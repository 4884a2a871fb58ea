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

using text_parts = std::initializer_list<std::string_view>;

/// One call, where each `+` on strings would be inlined at its own cost in compile time.
TRACELET_DETAIL_COLD inline std::string join(text_parts parts) {
  std::string text;
  for (std::string_view const part : parts) text.append(part);
  return text;
}

/// Reads all of `text` as a number of at most 18 digits.
constexpr bool parse_count(std::string_view text, std::int64_t& value) noexcept {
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
constexpr std::string_view trim(std::string_view text) noexcept {
  auto const is_space = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
