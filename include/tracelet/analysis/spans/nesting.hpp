#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <tracelet/analysis/spans/span_lanes.hpp>
#include <utility>
#include <vector>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// The spans that begin inside another, and end after it.
inline std::uint64_t count_overlapping(span_lanes const& spans) {
  if (spans.is_plainly_nested()) return 0;
  std::uint64_t count = 0;
  std::vector<std::int64_t> ends;
  std::uint32_t lane = 0;
  spans.for_each([&](lane_span const& span) {
    if (std::exchange(lane, span.lane) != span.lane) ends.clear();
    while (!ends.empty() && ends.back() <= span.start_ns) ends.pop_back();
    if (!ends.empty() && ends.back() < span.end_ns) ++count;
    ends.push_back(span.end_ns);
  });
  return count;
}

inline constexpr std::uint32_t no_parent = UINT32_MAX;

/// Finds the parent and the self time of each span. `enter` gets them in nesting order, each with
/// the number that it returned for the innermost span that holds it whole, or `no_parent`. `leave`
/// gets that number back, with the span's self time.
///
/// Each moment of a lane is given to the open span that began last. So self times are never
/// negative and add up to the time covered, even where spans overlap.
void nest(span_lanes const& spans, std::invocable<lane_span, std::uint32_t> auto enter,
          std::invocable<std::uint32_t, std::int64_t> auto leave) {
  struct frame {
    std::int64_t end_ns, self_ns;
    std::uint32_t number;
    std::uint32_t depth_of_parent;  // from 1, or 0
  };
  std::vector<frame> open;

  std::int64_t now_ns = 0;
  std::uint32_t lane = 0;
  auto const advance = [&](std::int64_t to_ns) {
    for (; !open.empty(); open.pop_back()) {
      frame& inner = open.back();
      std::int64_t const until_ns = std::max(now_ns, std::min(inner.end_ns, to_ns));
      inner.self_ns += until_ns - now_ns;
      now_ns = until_ns;
      if (inner.end_ns > to_ns) break;
      leave(inner.number, inner.self_ns);
    }
    now_ns = to_ns;
  };
  spans.for_each([&](lane_span const& span) {
    if (span.lane != lane) advance(INT64_MAX);
    lane = span.lane;
    advance(span.start_ns);
    auto depth = static_cast<std::uint32_t>(open.size());

    while (depth != 0 && open[depth - 1].end_ns < span.end_ns)
      depth = open[depth - 1].depth_of_parent;
    std::uint32_t const number = enter(span, depth != 0 ? open[depth - 1].number : no_parent);
    // In place: copying a frame that was just put together stalls the CPU.
    frame& added = open.emplace_back();

    added.end_ns = span.end_ns;
    added.number = number;
    added.depth_of_parent = depth;
  });
  advance(INT64_MAX);
}

/// The time that some spans cover, where those on one lane may overlap.
class covered_time {
 public:
  /// Spans must come in nesting order. Returns how much this one adds.
  std::int64_t add(lane_span const& span) noexcept {
    std::int64_t const from_ns =
        span.lane == lane_ ? std::max(until_ns_, span.start_ns) : span.start_ns;
    lane_ = span.lane;
    until_ns_ = std::max(from_ns, span.end_ns);
    return until_ns_ - from_ns;
  }

 private:
  std::int64_t until_ns_ = 0;
  std::uint32_t lane_ = UINT32_MAX;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
