#pragma once

#include <cstdint>
#include <cstdio>
#include <string_view>
#include <tracelet/base/compiler.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// "YYYYMMDD-HHMMSS" in UTC, for seconds since 1970.
///
/// Not `gmtime_r`: it takes the C library's time zone lock, which a forked child may have inherited
/// from a thread that no longer exists. And <chrono> would slow every file's compilation.
class time_stamp {
 public:
  TRACELET_DETAIL_COLD explicit time_stamp(std::uint64_t seconds) noexcept {
    unsigned year = 1970;
    unsigned month = 1;
    auto day = static_cast<unsigned>(seconds / 86'400);
    for (unsigned days = 0; day >= (days = days_in(year, month)); day -= days) {
      year += month / 12;
      month = month % 12 + 1;
    }
    auto const second = static_cast<unsigned>(seconds % 86'400);
    std::snprintf(text_, sizeof text_, "%u%02u%02u-%02u%02u%02u", year, month, day + 1,
                  second / 3600, second / 60 % 60, second % 60);
  }

  operator std::string_view() const noexcept { return text_; }

 private:
  TRACELET_DETAIL_COLD static constexpr unsigned days_in(unsigned year, unsigned month) noexcept {
    constexpr unsigned char days[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    bool const is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    return month == 2 && is_leap ? 29 : days[month - 1];
  }

  char text_[48];
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
