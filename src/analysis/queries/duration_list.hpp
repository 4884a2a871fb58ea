#pragma once

#include <tracelet/stats/span_totals.hpp>

#include "analysis/base/library.hpp"

namespace tracelet::analysis {

/// Every duration of a row, for exact percentiles. All but the rare long ones take four bytes.
class duration_list {
 public:
  /// Announces further calls. Only those of the first trace count: growing by a little for each
  /// would copy again and again.
  void expect(std::size_t count) {
    if (short_.empty()) short_.reserve(short_.capacity() + count);
  }

  void add(std::int64_t duration_ns) {
    if (duration_ns > UINT32_MAX) return long_.push_back(duration_ns);
    short_.push_back(static_cast<std::uint32_t>(duration_ns));
  }

  std::size_t size() const noexcept { return short_.size() + long_.size(); }

  /// In the order in which they were added, the long ones last, until a percentile is asked for.
  std::vector<std::int64_t> as_added() const {
    std::vector<std::int64_t> all(short_.begin(), short_.end());
    all.insert(all.end(), long_.begin(), long_.end());
    return all;
  }

  /// Fills in the figures of single calls, of which there is at least one. It selects, since
  /// sorting would take longer than reading the trace.
  void describe(span_totals& row) const {
    time_sum sum;
    row.calls = size();
    row.min_ns = INT64_MAX;
    auto const take = [&](std::int64_t duration_ns) {
      sum.add(duration_ns);
      row.min_ns = std::min(row.min_ns, duration_ns);
      row.max_ns = std::max(row.max_ns, duration_ns);
    };
    for_each(take);
    row.mean_ns = sum.mean(row.calls);
    std::size_t from = 0;
    row.p50_ns = select(50, from);
    row.p90_ns = select(90, from);
    row.p99_ns = select(99, from);
  }

  std::int64_t median() const {
    std::size_t from = 0;
    return select(50, from);
  }

  /// In no order.
  void for_each(std::invocable<std::int64_t> auto visit) const {
    std::for_each(short_.begin(), short_.end(), visit);
    std::for_each(long_.begin(), long_.end(), visit);
  }

 private:
  /// The short ones before `from` are known to be the smallest.
  std::int64_t select(unsigned percent, std::size_t& from) const {
    auto const nth = [](auto& values, std::size_t first, std::size_t at) -> std::int64_t {
      std::nth_element(values.data() + first, values.data() + at, values.data() + values.size());
      return values[at];
    };
    auto const at = static_cast<std::size_t>(nearest_rank(size(), percent) - 1);
    if (at >= short_.size()) return nth(long_, 0, at - short_.size());
    return nth(short_, std::exchange(from, at), at);
  }

  mutable std::vector<std::uint32_t> short_;
  mutable std::vector<std::int64_t> long_;
};

}  // namespace tracelet::analysis
