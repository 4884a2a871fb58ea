#pragma once

#include "analysis/queries/gpu/device_work.hpp"

namespace tracelet::analysis {

/// The time in which at least one of some activities ran. They must come by their starts.
class busy_time {
 public:
  /// Returns the start of the gap that this activity ends, if there is one.
  std::optional<std::int64_t> add(activity const& work) noexcept {
    bool const is_first = until_ns_ == INT64_MIN;
    std::optional<std::int64_t> gap;
    if (is_first) first_ns_ = work.start_ns;
    if (!is_first && work.start_ns > until_ns_) gap = until_ns_;
    std::int64_t const from_ns = std::max(until_ns_, work.start_ns);
    until_ns_ = std::max(from_ns, work.end_ns);
    busy_ns_ += until_ns_ - from_ns;
    return gap;
  }

  std::int64_t busy_ns() const noexcept { return busy_ns_; }
  /// From the first start to the last end.
  std::int64_t span_ns() const noexcept {
    return until_ns_ == INT64_MIN ? 0 : until_ns_ - first_ns_;
  }

 private:
  std::int64_t first_ns_ = 0, until_ns_ = INT64_MIN, busy_ns_ = 0;
};

struct gap {
  std::int64_t start_ns = 0, length_ns = 0;
  activity const* next = nullptr;
};

/// The gaps between some activities, by cause. The rule is that of Holistic Trace Analysis.
struct idle_time {
  static constexpr std::int64_t longest_kernel_wait_ns = 30'000;

  void add(activity const& work) noexcept {
    ++activities;
    std::optional<std::int64_t> const start_ns = busy.add(work);
    if (!start_ns) return;
    std::int64_t const length_ns = work.start_ns - *start_ns;
    if (work.origin && work.origin->start_ns > *start_ns) {
      host_wait_ns += length_ns;
    } else {
      (length_ns < longest_kernel_wait_ns ? kernel_wait_ns : other_ns) += length_ns;
    }
    if (length_ns > longest.length_ns) longest = {*start_ns, length_ns, &work};
  }

  busy_time busy;
  std::uint64_t activities = 0;
  std::int64_t host_wait_ns = 0, kernel_wait_ns = 0, other_ns = 0;
  gap longest;
};

}  // namespace tracelet::analysis
