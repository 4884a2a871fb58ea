#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <tracelet/base/settings.hpp>
#include <tuple>
#include <utility>
#include <vector>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// All that is kept of one span.
struct span_record {
  std::int64_t start_ns, end_ns;
  std::int64_t self_ns;
  std::uint64_t lane;   // spans nest within one: a thread, or an async id
  std::uint32_t label;  // its name, category, thread and so on; see `span_table`
  std::uint32_t order;  // of arrival
  bool async;
  bool counted;  // false for a warm-up call, which still nests
  bool unfinished;

  std::int64_t duration_ns() const noexcept { return end_ns - start_ns; }
  bool same_lane(span_record const& other) const noexcept {
    return lane == other.lane && async == other.async;
  }
};
static_assert(sizeof(span_record) <= 48);

/// Not a vector, which would need twice the memory each time it grows.
using span_records = std::deque<span_record>;

/// Sorts by lane, and within each so that a parent comes before its children.
///
/// Times cannot tell which of two identical spans is the parent. Some tools write parents first,
/// and others children; the spans that only start together show which kind this is.
inline void sort_for_nesting(span_records& spans) {
  std::sort(spans.begin(), spans.end(), [](span_record const& a, span_record const& b) {
    return std::tie(a.async, a.lane, a.start_ns, b.end_ns, a.order) <
           std::tie(b.async, b.lane, b.start_ns, a.end_ns, b.order);
  });
  auto const start_together = [](span_record const& a, span_record const& b) {
    return a.same_lane(b) && a.start_ns == b.start_ns;
  };
  std::int64_t children_first_votes = 0;
  for (std::size_t at = 1; at < spans.size(); ++at) {
    span_record const &outer = spans[at - 1], &inner = spans[at];
    if (!start_together(outer, inner) || inner.end_ns == outer.end_ns) continue;
    // An empty span may as well have ended before the other began.
    if (inner.duration_ns() != 0) children_first_votes += inner.order < outer.order ? 1 : -1;
  }
  for (auto first = spans.begin(); children_first_votes > 0 && first != spans.end();) {
    auto const last = std::find_if(first, spans.end(), [&](span_record const& span) {
      return !start_together(*first, span) || span.end_ns != first->end_ns;
    });
    std::reverse(first, last);
    first = last;
  }
}

/// Spans whose nesting is in doubt.
struct nesting_faults {
  std::uint64_t overlapping = 0;  // begins inside another, and ends after it
  std::uint64_t identical = 0;    // has the times of the one before
};

/// Gives each moment of a lane to the open span that began last. So self times are never negative
/// and add up to the time covered, even where spans overlap. `spans` are sorted for nesting.
inline nesting_faults assign_self_times(span_records& spans) {
  nesting_faults faults;
  std::vector<span_record*> open;
  std::int64_t now_ns = 0;
  auto const advance = [&](std::int64_t to_ns) {
    for (; !open.empty(); open.pop_back()) {
      span_record& inner = *open.back();
      std::int64_t const until_ns = std::max(now_ns, std::min(inner.end_ns, to_ns));
      inner.self_ns += until_ns - now_ns;
      now_ns = until_ns;
      if (inner.end_ns > to_ns) break;
    }
    now_ns = to_ns;
  };
  for (span_record& span : spans) {
    if (!open.empty() && !span.same_lane(*open.back())) advance(INT64_MAX);
    advance(span.start_ns);
    if (!open.empty()) {
      span_record const& outer = *open.back();
      if (outer.end_ns < span.end_ns) ++faults.overlapping;
      if (outer.start_ns == span.start_ns && outer.end_ns == span.end_ns) ++faults.identical;
    }
    span.self_ns = 0;
    open.push_back(&span);
  }
  advance(INT64_MAX);
  return faults;
}

/// The time that some spans cover, where those on one lane may overlap.
class covered_time {
 public:
  /// Spans must come in nesting order. Returns how much this one adds.
  std::int64_t add(span_record const& span) noexcept {
    if (last_ == nullptr || !last_->same_lane(span)) until_ns_ = span.start_ns;
    last_ = &span;
    std::int64_t const from_ns = std::max(until_ns_, span.start_ns);
    until_ns_ = std::max(from_ns, span.end_ns);
    return until_ns_ - from_ns;
  }

 private:
  span_record const* last_ = nullptr;
  std::int64_t until_ns_ = 0;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
