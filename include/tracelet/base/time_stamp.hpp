#pragma once

#include <cstdint>
#include <cstdio>
#include <string>
#include <tracelet/base/compiler.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// "YYYYMMDD-HHMMSS" in UTC, for seconds since 1970.
///
/// Not `gmtime_r`: it takes the C library's time zone lock, which a forked child may have inherited
/// from a thread that no longer exists. And <chrono> would slow every file's compilation.
TRACELET_DETAIL_COLD inline std::string time_stamp(std::uint64_t seconds) {
  unsigned year = 1970;
  unsigned month = 1;
  auto const days_in_month = [&]() -> unsigned {
    constexpr unsigned char days[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    bool const is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    return month == 2 && is_leap ? 29 : days[month - 1];
  };
  auto day = static_cast<unsigned>(seconds / 86'400);
  while (day >= days_in_month()) {
    day -= days_in_month();
    year += month / 12;
    month = month % 12 + 1;
  }
  auto const second = static_cast<unsigned>(seconds % 86'400);
  char text[48];
  std::snprintf(text, sizeof text, "%u%02u%02u-%02u%02u%02u", year, month, day + 1, second / 3600,
                second / 60 % 60, second % 60);
  return text;
}

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
