#pragma once

#include <cstdint>
#include <cstdio>
#include <string_view>
#include <tracelet/base/compiler.hpp>
#include <tracelet/base/utf8.hpp>
#include <tracelet/output/byte_sink.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// A formatted number. Only integers are given to printf, so the locale has no say.
struct number_text {
  char chars[32] = {};
};

/// Three significant digits and a unit, such as "12.3 ms". From 1000 s on, whole seconds.
inline number_text duration_text(std::int64_t time_ns) noexcept {
  auto const bits = static_cast<unsigned long long>(time_ns);
  unsigned long long const size = time_ns < 0 ? 0 - bits : bits;
  unsigned long long step = 1;
  unsigned exponent = 0;
  for (; exponent < 9 && (size + step / 2) / step >= 1000; ++exponent) step *= 10;
  unsigned long long const digits = (size + step / 2) / step;

  char const* const sign = time_ns < 0 ? "-" : "";
  char const* const units[] = {"ns", "us", "ms", "s"};
  char const* const unit = units[(exponent + 2) / 3];
  number_text text;
  if (exponent % 3 == 0) {
    std::snprintf(text.chars, sizeof text.chars, "%s%llu %s", sign, digits, unit);
  } else {
    int const decimals = exponent % 3 == 1 ? 2 : 1;
    unsigned const scale = decimals == 2 ? 100 : 10;
    std::snprintf(text.chars, sizeof text.chars, "%s%llu.%0*llu %s", sign, digits / scale, decimals,
                  digits % scale, unit);
  }
  return text;
}

/// C0, DEL and C1, and the characters that turn the direction of the text behind them.
constexpr bool is_control(std::string_view character) noexcept {
  std::uint32_t bytes = 0;
  for (char const c : character) bytes = bytes << 8U | static_cast<unsigned char>(c);
  return bytes < 0x20 || bytes == 0x7F || (bytes >= 0xC280 && bytes < 0xC2A0) ||
         (bytes > 0xE280A9 && bytes < 0xE280AF) || (bytes > 0xE281A5 && bytes < 0xE281AA);
}

/// Writes text so that a terminal shows it and does not obey it: the bytes of control characters
/// and of invalid UTF-8 become escapes such as \x1b. Characters in `allowed` stay as they are.
TRACELET_DETAIL_COLD inline void write_printable(byte_sink& out, std::string_view text,
                                                 std::string_view allowed = {}) {
  std::size_t clean = 0;
  while (clean < text.size()) {
    auto const byte = static_cast<unsigned char>(text[clean]);
    std::size_t const length = character_length({&text[clean], text.size() - clean});
    if (length != 0 && (!is_control({&text[clean], length}) ||
                        allowed.find(text[clean]) != std::string_view::npos)) {
      clean += length;
      continue;
    }
    char escape[8];
    std::snprintf(escape, sizeof escape, "\\x%02x", byte);
    out.write({text.data(), clean});
    out.write(escape);
    text.remove_prefix(clean + 1);
    clean = 0;
  }
  out.write(text);
}

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
