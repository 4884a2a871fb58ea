#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <tracelet/analysis/spans/span_rules.hpp>
#include <tuple>
#include <vector>

#include "common/library.hpp"

namespace tracelet::cli {

enum class host_role : std::uint8_t {
  call,        // into the device's runtime, such as a launch
  operation,   // any span that is none of the others
  annotation,  // a range that the user has named in PyTorch
  frame,       // a Python function
};

inline host_role role_of(std::string_view category) noexcept {
  if (is_launch(category)) return host_role::call;
  if (category == "user_annotation") return host_role::annotation;
  return category == "python_function" ? host_role::frame : host_role::operation;
}

struct host_span {
  std::int64_t start_ns, end_ns;
  std::uint64_t thread;
  std::uint32_t label, depth;
  host_role role;
  host_span const* outer = nullptr;
};

/// The spans of a trace's host threads, and which of them were open when.
class host_spans {
 public:
  void add(host_span const& span) { spans_.push_back(span); }

  void finish() {
    std::stable_sort(spans_.begin(), spans_.end(), [](host_span const& a, host_span const& b) {
      return std::tie(a.thread, a.start_ns, b.end_ns, a.depth) <
             std::tie(b.thread, b.start_ns, a.end_ns, b.depth);
    });
    for (std::size_t at = 0, first = 0, most = 0; at < spans_.size(); ++at) {
      host_span& span = spans_[at];
      if (span.thread != spans_[first].thread) first = at;
      if (at != first) span.outer = holder_of(span, &spans_[at - 1]);
      if (at - first < most) continue;
      most = at - first;
      busiest_thread_ = span.thread;
    }
  }

  // The rest is for after `finish`.

  /// By thread, parents first.
  std::vector<host_span> const& all() const noexcept { return spans_; }

  /// The one with the most spans.
  std::uint64_t busiest_thread() const noexcept { return busiest_thread_; }

  /// The last span to begin by then, which may have ended. Null if there is none.
  host_span const* latest(std::uint64_t thread, std::int64_t time_ns) const {
    auto const later =
        std::partition_point(spans_.begin(), spans_.end(), [&](host_span const& span) {
          return std::tie(span.thread, span.start_ns) <= std::tie(thread, time_ns);
        });
    return later != spans_.begin() && later[-1].thread == thread ? &later[-1] : nullptr;
  }

  /// The innermost of `span` and those around it that is still open then, and is wanted.
  template <std::predicate<host_span const&> Wanted>
  static host_span const* open_at(host_span const* span, std::int64_t time_ns, Wanted is_wanted) {
    while (span != nullptr && (span->end_ns <= time_ns || !is_wanted(*span))) span = span->outer;
    return span;
  }
  static host_span const* open_at(host_span const* span, std::int64_t time_ns) {
    return open_at(span, time_ns, [](host_span const& /*span*/) { return true; });
  }

 private:
  /// Rounded times make siblings overlap a little, so a parent must hold most of a span. But a call
  /// belongs to what was open at its start, however late it returns.
  static host_span const* holder_of(host_span const& span, host_span const* before) {
    std::int64_t const middle_ns = span.start_ns + (span.end_ns - span.start_ns) / 2;
    return open_at(before, span.start_ns, [&](host_span const& s) {
      return s.end_ns > middle_ns || (span.role == host_role::call && s.role != host_role::call);
    });
  }

  std::vector<host_span> spans_;
  std::uint64_t busiest_thread_ = 0;
};

}  // namespace tracelet::cli
