#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <tracelet/base/settings.hpp>

namespace tracelet {
inline namespace TRACELET_READING_ABI {

/// The statistics of all spans of one name. Percentiles are by nearest rank.
struct span_totals {
  std::string_view name = {};
  /// Async spans have rows of their own, since their time passes beside that of the threads.
  bool async = false;
  std::uint64_t calls = 0;
  /// The time during which one was open, summed over threads. Recursion counts once.
  std::int64_t total_ns = 0;
  /// The time during which one was its thread's innermost span.
  std::int64_t self_ns = 0;
  // Of single calls, so with recursion the mean is not total / calls.
  std::int64_t min_ns = 0;
  std::int64_t mean_ns = 0;
  std::int64_t p50_ns = 0;
  std::int64_t p90_ns = 0;
  std::int64_t p99_ns = 0;
  std::int64_t max_ns = 0;
  /// A GPU's spans, and a track's, have rows of their own too.
  bool device = false;
};

}  // namespace TRACELET_READING_ABI

inline namespace TRACELET_ABI {
namespace detail {

/// Where a span's time passes. Times of two places are never added up.
enum class span_place : std::uint8_t {
  thread,
  async,
  device,
  nowhere,  // it only says how long a profiler ran
};

constexpr span_place place_of(span_totals const& row) noexcept {
  return row.async ? span_place::async : row.device ? span_place::device : span_place::thread;
}

/// The order of every summary: largest self time first, then by name.
constexpr bool comes_first(span_totals const& a, span_totals const& b) noexcept {
  if (a.self_ns != b.self_ns) return a.self_ns > b.self_ns;
  int const by_name = a.name.compare(b.name);
  return by_name != 0 ? by_name < 0 : place_of(a) < place_of(b);
}

/// Adds a duration to a sum, which stays at 292 years once it gets there.
constexpr void add_time(std::int64_t& sum_ns, std::int64_t more_ns) noexcept {
  sum_ns = more_ns > INT64_MAX - sum_ns ? INT64_MAX : sum_ns + more_ns;
}

/// The wholes of which self times are shares: the time of all threads, and that of all devices.
class place_times {
 public:
  constexpr place_times() = default;
  constexpr explicit place_times(std::span<span_totals const> rows) noexcept {
    for (span_totals const& row : rows) add(place_of(row), row.self_ns);
  }

  constexpr void add(span_place place, std::int64_t self_ns) noexcept {
    add_time(times_ns_[static_cast<std::size_t>(place)], self_ns);
  }

  constexpr void add(place_times const& more) noexcept {
    for (std::size_t at = 0; at < 4; ++at) add_time(times_ns_[at], more.times_ns_[at]);
  }

  constexpr std::int64_t operator[](span_place place) const noexcept {
    return times_ns_[static_cast<std::size_t>(place)];
  }

  static constexpr bool has_shares(span_place place) noexcept {
    return place == span_place::thread || place == span_place::device;
  }

 private:
  std::int64_t times_ns_[4] = {};
};

/// The sum of durations behind a mean, which stays right past 292 years.
class time_sum {
 public:
  constexpr void add(std::int64_t more_ns) noexcept {
    low_ += static_cast<std::uint64_t>(more_ns);
    high_ += low_ >> 63U;
    low_ &= INT64_MAX;
  }

  constexpr std::int64_t mean(std::uint64_t calls) const noexcept;

 private:
  std::uint64_t low_ = 0, high_ = 0;  // `high_` counts in 2^63
};

inline constexpr std::string_view saturated_note =
    "Sums stop at 292 years, so some totals and shares are wrong.";

/// Rounded to the nearest nanosecond; 0 without calls.
constexpr std::int64_t mean_time(std::int64_t sum_ns, std::uint64_t calls) noexcept {
  if (calls == 0) return 0;
  return static_cast<std::int64_t>((static_cast<std::uint64_t>(sum_ns) + calls / 2) / calls);
}

constexpr std::int64_t time_sum::mean(std::uint64_t calls) const noexcept {
  if (high_ == 0) return mean_time(static_cast<std::int64_t>(low_), calls);
  double const sum = static_cast<double>(high_) * 0x1p63 + static_cast<double>(low_);
  return static_cast<std::int64_t>(sum / static_cast<double>(calls));
}

/// Which of `count` sorted values is the percentile, counting from 1.
constexpr std::uint64_t nearest_rank(std::uint64_t count, unsigned percent) noexcept {
  return (count * percent + 99) / 100;
}

/// The larger of a clock's cost and its resolution: how wrong one duration may be.
constexpr double clock_grain_ns(double cost_ns, double resolution_ns) noexcept {
  return cost_ns > resolution_ns ? cost_ns : resolution_ns;
}

/// Whether the clock may account for more than a fifth of the typical call.
constexpr bool too_short(span_totals const& row, double grain_ns) noexcept {
  return static_cast<double>(row.p50_ns) < 5 * grain_ns;
}

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
