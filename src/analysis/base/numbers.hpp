#pragma once

#include <charconv>
#include <cmath>

#include "analysis/base/library.hpp"

namespace tracelet::analysis {

/// All of `text` as a number.
template <class Number, std::same_as<int>... Base>
std::optional<Number> parse_number(std::string_view text, Base... base) {
  Number value{};
  char const* const end = text.data() + text.size();
  auto const result = std::from_chars(text.data(), end, value, base...);
  return result.ec == std::errc() && result.ptr == end ? std::optional(value) : std::nullopt;
}

/// NaN and the infinities count only as Python and Go write them, since "inf" may be a word.
template <std::floating_point Real = double>
std::optional<Real> parse_real(std::string_view text) {
  std::optional<Real> const value = parse_number<Real>(text.substr(text.starts_with('+') ? 1 : 0));
  // `from_chars` refuses what is merely too small.
  if (std::size_t const exponent = std::min(text.find("e-"), text.find("E-"));
      !value && exponent != text.npos && parse_number<Real>(text.substr(0, exponent)) &&
      parse_number<Real>(text.substr(exponent + 2)))
    return 0;
  if (!value || std::isfinite(*value)) return value;
  if (text.starts_with('-')) text.remove_prefix(1);
  return text == "NaN" || text == "Infinity" || text == "Inf" ? value : std::nullopt;
}

TRACELET_DETAIL_NOINLINE inline std::optional<std::int64_t> parse_scaled_real(std::string_view text,
                                                                              int scale) {
  long double const real =
      parse_real<long double>(trim(text)).value_or(NAN) * std::pow(10.0L, scale);
  return std::abs(real) < 9e18L ? std::optional<std::int64_t>(std::llround(real)) : std::nullopt;
}

/// A number times ten to the `scale`, rounded. Nothing if it is no number, or is beyond 9e18.
/// Plain digits take no trip through a floating-point number, which would lose a timestamp's last.
TRACELET_DETAIL_INLINE std::optional<std::int64_t> parse_scaled(std::string_view text, int scale) {
  bool const is_negative = text.starts_with('-');
  std::size_t const first = is_negative ? 1 : 0;
  std::size_t at = first;
  auto const is_digit = [&] { return at < text.size() && text[at] >= '0' && text[at] <= '9'; };
  std::uint64_t value = 0;
  for (; is_digit(); ++at) value = value * 10 + static_cast<unsigned>(text[at] - '0');
  bool const fits = at != first && at - first + static_cast<std::size_t>(scale) <= 19;
  if (at < text.size() && text[at] == '.') ++at;
  for (int place = 0; place < scale; ++place)
    value = value * 10 + (is_digit() ? static_cast<unsigned>(text[at++] - '0') : 0);
  if (is_digit() && text[at] >= '5') ++value;
  while (is_digit()) ++at;
  if (fits && at == text.size() && value < 9'000'000'000'000'000'000)
    return is_negative ? -static_cast<std::int64_t>(value) : static_cast<std::int64_t>(value);

  return parse_scaled_real(text, scale);
}

/// A number of the narrowest kind that holds it, or else the text.
TRACELET_DETAIL_NOINLINE inline field parse_field(std::string_view key, std::string_view text) {
  if (auto const value = parse_number<std::int64_t>(text)) return integer_field(key, *value);
  if (auto const value = parse_number<std::uint64_t>(text))
    return {field_kind::unsigned_integer, key, *value};
  if (auto const value = parse_real(text)) return real_field(key, *value);
  return text_field(key, text);
}

}  // namespace tracelet::analysis
