#pragma once

#include <cstdint>
#include <tracelet/base/buffer.hpp>
#include <tracelet/base/heap_sort.hpp>
#include <tracelet/stats/tie_votes.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// Holds spans that come whole and in any order, as a track's do, until they can be nested.
class late_spans {
 public:
  struct span {
    std::uint64_t thread;
    std::int64_t start_ns, end_ns;
    std::uint32_t row;
    bool is_work;
    std::int64_t self_ns = 0;
    std::size_t arrival = 0;
    span* outer = nullptr;  // what was open at its start
  };

  explicit late_spans(scratch& memory) noexcept : held_(memory) {}

  std::size_t size() const noexcept { return held_.size(); }

  void add(span late) noexcept {
    late.arrival = arrivals_++;
    held_.push(late);
  }

  void hand_over(auto take) {
    for (span const& late : held_) take(late);
    held_.clear();
  }

  /// Gives `take` spans with their self times from `from_ns` on: by thread, and parents first.
  /// Unless it takes `all`, the newest stay, whose parents or children may be yet to come.
  template <class Take>
  TRACELET_DETAIL_COLD void settle(bool all, std::int64_t from_ns, Take take) noexcept {
    sort();
    std::size_t kept = 0;
    for (span *first = held_.begin(), *last = first; first != held_.end(); first = last) {
      while (last != held_.end() && last->thread == first->thread) ++last;
      nest(first, last, from_ns);
      span* stay = all ? last : last - (last - first) / 4;
      while (stay != last && stay->outer != nullptr) stay = stay->outer;
      if (stay < first + (last - first) / 2) stay = last;  // or there would be no room
      for (; first != stay; ++first) take(*first);
      for (; first != last; ++first) held_[kept++] = *first;
    }
    held_.truncate(kept);
  }

 private:
  void sort() noexcept {
    heap_sort(held_.data(), size(), [](span const& a, span const& b) {
      if (a.thread != b.thread) return a.thread < b.thread;
      return a.start_ns != b.start_ns ? a.start_ns < b.start_ns : a.arrival < b.arrival;
    });
    for (span const& s : held_) votes_.add(s.thread, s.start_ns, s.end_ns);
    for (span *first = held_.begin(), *last = first; first != held_.end(); first = last) {
      while (last != held_.end() && last->thread == first->thread &&
             last->start_ns == first->start_ns)
        ++last;
      bool const is_reversed = votes_.is_children_first(first->thread);
      heap_sort(first, static_cast<std::size_t>(last - first), [=](span const& a, span const& b) {
        if (a.end_ns != b.end_ns) return a.end_ns > b.end_ns;
        return is_reversed ? a.arrival > b.arrival : a.arrival < b.arrival;
      });
    }
  }

  /// Each moment goes to the open span that began last.
  static void nest(span* first, span* last, std::int64_t now_ns) noexcept {
    span* inner = nullptr;
    for (span* next = first;; inner = next++) {
      std::int64_t const to_ns = next != last ? next->start_ns : INT64_MAX;
      for (; inner != nullptr; inner = inner->outer) {
        std::int64_t const until_ns = inner->end_ns < to_ns ? inner->end_ns : to_ns;
        if (until_ns > now_ns) inner->self_ns += until_ns - std::exchange(now_ns, until_ns);
        if (inner->end_ns > to_ns) break;
      }
      if (next == last) return;
      if (to_ns > now_ns) now_ns = to_ns;
      next->outer = inner;
      next->self_ns = 0;
    }
  }

  buffer<span> held_;
  tie_votes votes_;
  std::size_t arrivals_ = 0;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
