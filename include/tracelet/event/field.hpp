#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <tracelet/base/settings.hpp>

namespace tracelet {
inline namespace TRACELET_READING_ABI {

enum class field_kind : std::uint8_t {
  null,
  boolean,
  integer,
  unsigned_integer,
  real,
  real32,  // read like `real`, but has only a float's digits
  pointer,
  text,    // any bytes, not always valid UTF-8
  object,  // its members follow, then a `close`
  array,   // its elements follow, without keys, then a `close`
  close,
  flow_out,  // an arrow leaves this event; the value is the flow's id. Only at the top level.
  flow_in,   // an arrow arrives
};

/// One argument of an event. Nested values are laid out flat, in the order that JSON has them.
struct field {
  field_kind kind = field_kind::null;
  std::string_view key = {};
  std::uint64_t bits = 0;  // an integer in two's complement, or a double's representation
  std::string_view text = {};

  constexpr bool is_real() const noexcept {
    return kind == field_kind::real || kind == field_kind::real32;
  }
  constexpr bool is_number() const noexcept {
    return is_real() || kind == field_kind::integer || kind == field_kind::unsigned_integer;
  }
  /// The value of an `integer` or a `boolean`.
  constexpr std::int64_t as_integer() const noexcept { return static_cast<std::int64_t>(bits); }
  /// The value of any number.
  constexpr double as_real() const noexcept {
    if (is_real()) return std::bit_cast<double>(bits);
    return kind == field_kind::integer ? static_cast<double>(as_integer())
                                       : static_cast<double>(bits);
  }
};

// Not public. It stands apart from `detail`, since `event` needs it whatever the settings.
namespace flat_fields {

using field_list = std::span<field const>;

constexpr bool is_group(field const& f) noexcept {
  return f.kind == field_kind::object || f.kind == field_kind::array;
}
/// The index after the value at `at` and all that it holds.
constexpr std::size_t skip_value(field_list fields, std::size_t at) noexcept {
  std::ptrdiff_t depth = 0;
  do {
    if (is_group(fields[at])) ++depth;
    if (fields[at].kind == field_kind::close) --depth;
  } while (++at < fields.size() && depth > 0);
  return at;
}

/// The last top-level field with this key, as in JSON, or null.
constexpr field const* find_field(field_list fields, std::string_view key) noexcept {
  field const* found = nullptr;
  for (std::size_t at = 0; at < fields.size(); at = skip_value(fields, at)) {
    if (fields[at].key == key) found = &fields[at];
  }
  return found;
}

}  // namespace flat_fields
}  // namespace TRACELET_READING_ABI

inline namespace TRACELET_ABI {
namespace detail {

using namespace flat_fields;

constexpr field text_field(std::string_view key, std::string_view text) noexcept {
  return {field_kind::text, key, 0, text};
}
constexpr field integer_field(std::string_view key, std::int64_t value) noexcept {
  return {field_kind::integer, key, static_cast<std::uint64_t>(value)};
}
constexpr field real_field(std::string_view key, double value) noexcept {
  return {field_kind::real, key, std::bit_cast<std::uint64_t>(value)};
}

constexpr bool is_flow(field const& f) noexcept {
  return f.kind == field_kind::flow_out || f.kind == field_kind::flow_in;
}

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
