#pragma once

#include <cstdint>
#include <tracelet/event/thread_key.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// Times cannot tell which of two identical spans is the parent. Some tools write parents first,
/// and others children; the spans that only start together show which kind this is. Tracks vote
/// apart, since whoever feeds them chooses their order.
class tie_votes {
 public:
  /// Takes spans by thread and start, and otherwise in the order of their arrival.
  constexpr void add(std::uint64_t thread, std::int64_t start_ns, std::int64_t end_ns) noexcept {
    if (start_ns == end_ns) return;  // it may as well have ended before the others began
    if (start_ns == start_ns_ && thread == thread_ && end_ns != end_ns_)
      votes_[is_track(tid_of(thread)) ? 1 : 0] += end_ns_ < end_ns ? 1 : -1;
    thread_ = thread;
    start_ns_ = start_ns;
    end_ns_ = end_ns;
  }

  constexpr bool is_children_first(std::uint64_t thread) const noexcept {
    return votes_[is_track(tid_of(thread)) ? 1 : 0] > 0;
  }

 private:
  std::int64_t votes_[2] = {};
  std::uint64_t thread_ = 0;
  std::int64_t start_ns_ = INT64_MIN, end_ns_ = 0;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
