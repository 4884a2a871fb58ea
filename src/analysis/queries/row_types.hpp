#pragma once

#include <fmt/core.h>

#include <boost/hana/accessors.hpp>
#include <boost/hana/define_struct.hpp>
#include <boost/hana/first.hpp>
#include <boost/hana/second.hpp>
#include <boost/hana/unpack.hpp>
#include <chrono>
#include <cmath>
#include <tracelet/stats/readable_text.hpp>
#include <tracelet/stats/span_totals.hpp>

#include "analysis/base/library.hpp"

// A query's rows are Hana structs. Each member is a column, which every export finds by itself.
namespace tracelet::analysis {

template <class Row>
concept table_row = boost::hana::Struct<Row>::value;

/// Calls `visit` with the name and the value of each column.
template <table_row Row>
void for_each_column(Row const& row, auto visit) {
  boost::hana::unpack(boost::hana::accessors<Row>(), [&](auto const&... member) {
    (visit(boost::hana::first(member).c_str(), boost::hana::second(member)(row)), ...);
  });
}

using std::chrono::nanoseconds;

/// From 0 to 100. Name such a column "percent" or "..._percent"; people see a "%" instead.
struct percentage {
  bool operator<(percentage other) const noexcept { return value < other.value; }

  double value = 0;
};

/// `part` as a share of `whole`, or 0 of nothing.
inline percentage share_of(std::int64_t part, std::int64_t whole) noexcept {
  return {whole == 0 ? 0 : 100 * static_cast<double>(part) / static_cast<double>(whole)};
}

inline std::optional<percentage> share_in(span_place place, std::int64_t part_ns,
                                          place_times const& wholes) {
  if (!place_times::has_shares(place)) return std::nullopt;
  return share_of(part_ns, wholes[place]);
}

/// A column of true and false for programs. People see its title behind the rows' names.
struct flag {
  bool operator<(flag other) const noexcept { return !set && other.set; }

  bool set = false;
};

/// A column's name for programs, which get times in microseconds.
template <class Value>
std::string column_key(std::string_view member) {
  return fmt::format("{}{}", member, std::same_as<Value, nanoseconds> ? "_us" : "");
}

// For people: rounded, and with a unit.

inline std::string readable_text(nanoseconds time) { return duration_text(time.count()).chars; }
inline std::string readable_text(percentage share) { return fmt::format("{:.1f}%", share.value); }
inline std::string readable_text(double number) {
  bool const is_large = std::abs(number) >= 1e5 && std::abs(number) < 1e15;
  return is_large ? fmt::format("{:.0f}", number) : fmt::format("{:g}", number);
}

inline nanoseconds rounded_time(double ns) {
  return nanoseconds(std::llround(std::clamp(ns, -9e18, 9e18)));
}

}  // namespace tracelet::analysis
