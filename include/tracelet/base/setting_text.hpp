#pragma once

#include <cstdint>
#include <string_view>
#include <tracelet/base/text.hpp>

// Settings as people type them: in any case, and with spaces around their parts.

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// Reads "key=value,key=value" into `values`, in the order of `keys`. Those that are not given stay
/// as they are. False for any other text.
TRACELET_DETAIL_COLD inline bool split_setting(std::string_view text, text_parts keys,
                                               std::string_view* values) noexcept {
  while (!(text = trim(text)).empty()) {
    std::string_view const key = take_until(text, '=');
    std::size_t index = 0;
    while (index < keys.size() && !is_word(key, keys.begin()[index])) ++index;
    if (index == keys.size() || (values[index] = take_until(text, ',')).empty()) return false;
  }
  return true;
}

/// A number such as "1.5", and what follows it.
struct quantity {
  TRACELET_DETAIL_COLD explicit quantity(std::string_view text) noexcept {
    double divisor = 0;  // 0 before the point
    for (; !text.empty(); text.remove_prefix(1)) {
      if (text[0] == '.' && divisor == 0) {
        divisor = 1;
      } else if (text[0] >= '0' && text[0] <= '9') {
        number = (number < 0 ? 0 : number * 10) + (text[0] - '0');
        divisor *= 10;
      } else {
        break;
      }
    }
    if (divisor != 0) number /= divisor;
    unit = trim(text);
  }

  /// False if there is no number, or it is too large.
  bool scale(double factor, std::int64_t& value) const noexcept {
    if (number < 0 || number * factor > 1e18) return false;
    value = static_cast<std::int64_t>(number * factor);
    return true;
  }

  double number = -1;
  std::string_view unit;
};

/// "4096", "64k", "200M", "200 MB" or "1.5GiB". All units are powers of 1,024.
TRACELET_DETAIL_COLD inline bool parse_size(std::string_view text, std::int64_t& bytes) noexcept {
  quantity size(text);
  double factor = 1;
  for (unsigned power = 0; power < 4 && factor == 1 && !size.unit.empty(); ++power) {
    if ((size.unit[0] | 0x20) != "kmgt"[power]) continue;
    factor = static_cast<double>(std::int64_t{1024} << (10 * power));
    size.unit.remove_prefix(1);
  }
  return (size.unit.empty() || is_word(size.unit, "b") || is_word(size.unit, "ib")) &&
         size.scale(factor, bytes);
}

/// "500ms", "60s", "5m" or "5min", "1h" or "1d".
TRACELET_DETAIL_COLD inline bool parse_period(std::string_view text, std::int64_t& ns) noexcept {
  constexpr struct {
    std::string_view name;
    double ns;
  } units[] = {{"ms", 1e6}, {"s", 1e9}, {"m", 60e9}, {"min", 60e9}, {"h", 3600e9}, {"d", 86400e9}};
  quantity const period(text);
  for (auto const& unit : units) {
    if (is_word(period.unit, unit.name)) return period.scale(unit.ns, ns);
  }
  return false;
}

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
