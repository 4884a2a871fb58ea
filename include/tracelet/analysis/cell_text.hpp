#pragma once

#include <charconv>
#include <cmath>
#include <string>
#include <tracelet/analysis/table.hpp>
#include <tracelet/analysis/value_text.hpp>
#include <tracelet/format/json/text.hpp>
#include <tracelet/stats/readable_text.hpp>
#include <variant>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

template <class... Format>
std::string real_text(double value, Format... format) {
  char digits[400];  // the largest double in fixed notation has 309
  return {digits, std::to_chars(digits, digits + sizeof digits, value, format...).ptr};
}

inline std::string microseconds_text(std::int64_t time_ns) {
  char digits[number_bound];
  return {digits, put_microseconds(digits, time_ns)};
}

inline std::string printable(std::string_view text) {
  string_sink out;
  write_printable(out, text);
  return std::move(out.text);
}

/// A cell for programs, before any quoting.
inline std::string exact_text(cell const& value) {
  struct visitor {
    std::string operator()(std::monostate /*none*/) const { return {}; }
    std::string operator()(std::string const& text) const { return text; }
    std::string operator()(std::uint64_t count) const { return std::to_string(count); }
    std::string operator()(std::int64_t number) const { return std::to_string(number); }
    std::string operator()(double number) const {
      if (is_finite(number) && number == std::trunc(number) && std::abs(number) < 1e15) {
        return real_text(number, std::chars_format::fixed);
      }
      field const real = real_field({}, number);
      return value_text({&real, 1}, real);
    }
    std::string operator()(nanoseconds time) const { return microseconds_text(time.count()); }
    std::string operator()(percentage share) const {
      return real_text(share.value, std::chars_format::fixed, 2);
    }
    std::string operator()(mark m) const { return m.set ? "true" : "false"; }
  };
  return std::visit(visitor(), value);
}

/// A cell for people: rounded, with its unit, and safe in a terminal.
inline std::string readable_text(cell const& value) {
  if (std::holds_alternative<std::monostate>(value)) return "-";
  if (auto const* time = std::get_if<nanoseconds>(&value))
    return duration_text(time->count()).chars;
  if (auto const* share = std::get_if<percentage>(&value)) {
    return real_text(share->value, std::chars_format::fixed, 1) + "%";
  }
  if (auto const* number = std::get_if<double>(&value); number != nullptr && is_finite(*number)) {
    double const size = std::abs(*number);
    if (size >= 1e5 && size < 1e15) return real_text(*number, std::chars_format::fixed, 0);
    return real_text(*number, std::chars_format::general, 6);
  }
  return printable(exact_text(value));
}

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
