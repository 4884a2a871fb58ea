#pragma once

#include <bit>
#include <charconv>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <tracelet/base/buffer.hpp>
#include <tracelet/base/utf8.hpp>
#include <tracelet/base/varint.hpp>
#include <tracelet/event/field.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

constexpr bool is_finite(double value) noexcept {
  // By its bits, because -ffast-math folds std::isfinite to true.
  return (std::bit_cast<std::uint64_t>(value) >> 52U & 0x7FFU) != 0x7FFU;
}

inline char* put(char* out, std::string_view text) noexcept {
  std::memcpy(out, text.data(), text.size());
  return out + text.size();
}

/// The most that `put_json_string` writes.
constexpr std::size_t json_string_bound(std::string_view text) noexcept {
  return 6 * text.size() + 2;
}

/// Writes any bytes as a quoted JSON string, and returns its end.
TRACELET_DETAIL_NOINLINE inline char* put_json_string(char* out, std::string_view text) noexcept {
  *out++ = '"';
  for (std::size_t at = 0; at < text.size(); ++at) {
    auto const c = static_cast<unsigned char>(text[at]);
    if (c >= 0x20 && c < 0x7F) [[likely]] {
      if (c == '"' || c == '\\') *out++ = '\\';
      *out++ = static_cast<char>(c);
    } else if (c < 0x80) {
      out = put(out, "\\u00");
      *out++ = static_cast<char>('0' + c / 16);
      *out++ = "0123456789abcdef"[c % 16];
    } else if (std::size_t const length = character_length({&text[at], text.size() - at});
               length != 0) {
      out = put(out, {&text[at], length});
      at += length - 1;
    } else {
      out = put(out, replacement_character);
    }
  }
  *out++ = '"';
  return out;
}

/// The most that `put_integer`, `put_microseconds` or `put_json_scalar` writes.
inline constexpr std::size_t number_bound = 32;

/// Writes `value`, which is below 10^8, with zeros in front up to `least` digits. Each step halves
/// all the groups of digits at once, in one word.
TRACELET_DETAIL_INLINE char* put_digits(char* out, std::uint32_t value, unsigned least) noexcept {
  std::uint64_t const fours = value / 10'000 | std::uint64_t{value % 10'000} << 32U;
  std::uint64_t const hundreds = fours * 10'486 >> 20U & 0x0000'007F'0000'007F;
  std::uint64_t const twos = hundreds | (fours - hundreds * 100) << 16U;
  std::uint64_t const tens = twos * 103 >> 10U & 0x000F'000F'000F'000F;
  std::uint64_t const digits = tens | (twos - tens * 10) << 8U;
  auto const zeros =
      static_cast<unsigned>(std::countr_zero(digits | std::uint64_t{1} << 8 * (8 - least))) / 8;
  std::uint64_t const text = (digits | 0x3030'3030'3030'3030) >> 8 * zeros;
  if constexpr (std::endian::native == std::endian::little) {
    std::memcpy(out, &text, sizeof text);
  } else {
    put_little_endian(out, text, sizeof text);
  }
  return out + 8 - zeros;
}

TRACELET_DETAIL_NOINLINE inline char* put_integer(char* out, std::uint64_t value,
                                                  unsigned least = 1) noexcept {
  constexpr std::uint32_t too_long = 100'000'000;
  if (value >= too_long) {
    out = put_integer(out, value / too_long);
    value %= too_long;
    least = 8;
  }
  return put_digits(out, static_cast<std::uint32_t>(value), least);
}

/// Writes a minus sign if `value` needs one, and returns its magnitude.
inline std::uint64_t put_sign(char*& out, std::int64_t value) noexcept {
  if (value >= 0) return static_cast<std::uint64_t>(value);
  *out++ = '-';
  return 0 - static_cast<std::uint64_t>(value);
}

/// Exact, with three decimals: no trip through a double.
inline char* put_microseconds(char* out, std::int64_t ns) noexcept {
  std::uint64_t const magnitude = put_sign(out, ns);
  out = put_integer(out, magnitude, 4);
  std::memmove(out - 3, out - 4, 4);
  out[-3] = '.';
  return out + 1;
}

TRACELET_DETAIL_COLD inline char* put_json_hex(char* out, std::uint64_t value) noexcept {
  out = put(out, "\"0x");
  unsigned digits = 1;
  while (digits < 16 && value >> (4 * digits) != 0) ++digits;
  while (digits-- > 0) *out++ = "0123456789abcdef"[value >> (4 * digits) & 15U];
  return put(out, "\"");
}

/// Writes a field that is neither text nor a group. JSON has no NaN or infinity, so those are
/// quoted.
inline char* put_json_scalar(char* out, field const& f) noexcept {
  if (f.is_real()) {
    double const value = f.as_real();
    if (!is_finite(value)) {
      if (f.bits << 12U != 0) return put(out, "\"NaN\"");
      return put(out, f.bits >> 63U != 0 ? "\"-Infinity\"" : "\"Infinity\"");
    }
    return f.kind == field_kind::real32
               ? std::to_chars(out, out + number_bound, static_cast<float>(value)).ptr
               : std::to_chars(out, out + number_bound, value).ptr;
  }
  if (f.is_number()) {
    std::uint64_t const magnitude =
        f.kind == field_kind::integer ? put_sign(out, f.as_integer()) : f.bits;
    return put_integer(out, magnitude);
  }
  if (f.kind == field_kind::pointer) return put_json_hex(out, f.bits);
  if (f.kind == field_kind::boolean) return put(out, f.bits != 0 ? "true" : "false");
  return put(out, "null");
}

/// The most that `put_json_members` writes.
inline std::size_t json_members_bound(field_list fields) noexcept {
  std::size_t bound = 0;
  for (field const& f : fields) {
    bound += json_string_bound(f.key) + json_string_bound(f.text) + number_bound;
  }
  return bound;
}

/// Whether a later member of the same object has this one's key. Only the next few are looked at,
/// so that the time stays linear.
inline bool is_replaced(field_list fields, std::size_t at) noexcept {
  std::size_t const end = at + 32 < fields.size() ? at + 32 : fields.size();
  int depth = 0;
  for (std::size_t next = at + 1; next < end && depth >= 0 && !is_group(fields[at]); ++next) {
    field const& f = fields[next];
    if (depth == 0 && f.kind != field_kind::close && !is_flow(f) && f.key == fields[at].key)
      return true;
    depth += is_group(f) ? 1 : f.kind == field_kind::close ? -1 : 0;
  }
  return false;
}

/// Writes fields as an object's members, without its braces and without flows. `closers` is
/// working memory.
TRACELET_DETAIL_NOINLINE inline char* put_json_members(char* out, field_list fields,
                                                       buffer<char>& closers) noexcept {
  closers.clear();
  bool first = true;
  for (field const& f : fields) {
    if (is_flow(f)) continue;
    if (f.kind == field_kind::close) {
      if (closers.empty()) continue;
      *out++ = closers.back();
      closers.truncate(closers.size() - 1);
      first = false;
      continue;
    }
    bool const is_member = closers.empty() || closers.back() == '}';
    if (is_member && is_replaced(fields, static_cast<std::size_t>(&f - fields.data()))) continue;
    if (!first) *out++ = ',';
    if (is_member) {
      out = put_json_string(out, f.key);
      *out++ = ':';
    }
    first = is_group(f);
    if (is_group(f)) {
      *out++ = f.kind == field_kind::object ? '{' : '[';
      closers.push(f.kind == field_kind::object ? '}' : ']');
    } else {
      out = f.kind == field_kind::text ? put_json_string(out, f.text) : put_json_scalar(out, f);
    }
  }
  return out;
}

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
