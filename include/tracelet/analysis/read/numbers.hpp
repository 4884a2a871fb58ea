#pragma once

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <optional>
#include <string_view>
#include <tracelet/base/text.hpp>
#include <tracelet/event/field.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// All of `text` as an integer.
template <std::integral Integer>
std::optional<Integer> parse_integer(std::string_view text, int base = 10) {
  Integer value{};
  char const* const end = text.data() + text.size();
  auto const result = std::from_chars(text.data(), end, value, base);
  if (result.ec != std::errc() || result.ptr != end) return std::nullopt;
  return value;
}

/// A decimal number, still as text: whole.fraction times ten to the exponent.
struct decimal_parts {
  bool negative = false;
  std::string_view whole, fraction;
  std::int64_t exponent = 0;
};

inline std::optional<decimal_parts> split_decimal(std::string_view text) {
  auto const take = [&text](char c) {
    bool const found = text.starts_with(c);
    if (found) text.remove_prefix(1);
    return found;
  };
  auto const take_digits = [&text] {
    std::size_t size = 0;
    while (size < text.size() && text[size] >= '0' && text[size] <= '9') ++size;
    std::string_view const digits = text.substr(0, size);
    text.remove_prefix(size);
    return digits;
  };
  decimal_parts parts;
  parts.negative = !take('+') && take('-');
  parts.whole = take_digits();
  if (take('.')) parts.fraction = take_digits();
  if (parts.whole.empty() && parts.fraction.empty()) return std::nullopt;
  if (take('e') || take('E')) {
    bool const down = !take('+') && take('-');
    std::string_view const digits = take_digits();
    if (digits.empty()) return std::nullopt;
    parts.exponent = parse_integer<std::int32_t>(digits).value_or(INT32_MAX);
    if (down) parts.exponent = -parts.exponent;
  }
  if (!text.empty()) return std::nullopt;
  return parts;
}

/// Up to 15 digits, and at most three more behind a point, in thousandths. Nearly all times are
/// such.
TRACELET_DETAIL_INLINE std::optional<std::int64_t> parse_thousandths(
    std::string_view text) noexcept {
  std::int64_t value = 0;
  std::size_t at = 0;
  auto const is_digit = [&] { return at < text.size() && text[at] >= '0' && text[at] <= '9'; };
  for (; at < 15 && is_digit(); ++at) value = value * 10 + (text[at] - '0');
  if (at == 0 || (at < text.size() && text[at++] != '.')) return std::nullopt;
  for (int place = 0; place < 3; ++place) value = value * 10 + (is_digit() ? text[at++] - '0' : 0);
  return at == text.size() ? std::optional(value) : std::nullopt;
}

/// The number times ten to the `scale`, rounded to an integer with no trip through a double.
/// Nothing if it is no number or is beyond 9e18.
inline std::optional<std::int64_t> parse_scaled(std::string_view text, int scale) {
  std::optional<decimal_parts> const parts = split_decimal(text);
  if (!parts) return std::nullopt;
  auto const whole_size = static_cast<std::int64_t>(parts->whole.size());
  auto const size = whole_size + static_cast<std::int64_t>(parts->fraction.size());
  auto const digit = [&](std::int64_t at) {
    if (at < 0 || at >= size) return 0;
    return (at < whole_size ? parts->whole[static_cast<std::size_t>(at)]
                            : parts->fraction[static_cast<std::size_t>(at - whole_size)]) -
           '0';
  };
  // Twenty zeros overflow any value but 0, so more need not be walked.
  std::int64_t const point = std::min(whole_size + parts->exponent + scale, size + 20);
  std::int64_t value = 0;
  for (std::int64_t at = 0; at < point; ++at) {
    if (value >= 900'000'000'000'000'000) return std::nullopt;
    value = value * 10 + digit(at);
  }
  if (digit(point) >= 5) ++value;
  return parts->negative ? -value : value;
}

/// Also reads NaN and the infinities as Python writes them.
inline std::optional<double> parse_real(std::string_view text) {
  using real = std::numeric_limits<double>;
  if (text == "NaN" || text == "-NaN") return real::quiet_NaN();
  if (text == "Infinity" || text == "Inf") return real::infinity();
  if (text == "-Infinity" || text == "-Inf") return -real::infinity();
  std::optional<decimal_parts> const parts = split_decimal(text);
  if (!parts) return std::nullopt;
  // libc++ has no from_chars for doubles, and strtod would want the locale's decimal point.
  std::int64_t const exponent = parts->exponent - static_cast<std::int64_t>(parts->fraction.size());
  std::string const pointless = join(
      {parts->negative ? "-" : "", parts->whole, parts->fraction, "e", std::to_string(exponent)});
  return std::strtod(pointless.c_str(), nullptr);
}

/// A number of the narrowest kind that holds it, or else the text.
inline field parse_field(std::string_view key, std::string_view text) {
  if (auto const value = parse_integer<std::int64_t>(text)) return integer_field(key, *value);
  if (auto const value = parse_integer<std::uint64_t>(text)) {
    return {field_kind::unsigned_integer, key, *value};
  }
  if (auto const value = parse_real(text)) return real_field(key, *value);
  return text_field(key, text);
}

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
