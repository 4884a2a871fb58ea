#pragma once

#include <queue>

#include "analysis/base/temporary_file.hpp"

namespace tracelet::analysis {

/// Sorts any number of plain values in a few MiB, through a temporary file.
template <std::totally_ordered T>
class external_sorter {
 public:
  void add(T const& value) {
    recent_.push_back(value);
    if (recent_.size() < batch) return;
    sort_recent();
    runs_.push_back({file_.append(std::span(recent_)), batch});
    recent_.clear();
  }

  void finish(std::invocable<T const&> auto take) {
    sort_recent();
    if (!recent_.empty()) runs_.push_back({0, 0, std::move(recent_)});
    auto const is_later = [](run const* a, run const* b) {
      return b->page[b->at] < a->page[a->at];
    };
    std::priority_queue<run*, std::vector<run*>, decltype(is_later)> heads(is_later);
    for (run& each : runs_) {
      if (has_next(each)) heads.push(&each);
    }
    while (!heads.empty()) {
      run& first = *heads.top();
      heads.pop();
      // Traces are nearly in order, so one run usually leads for long.
      do {
        take(first.page[first.at++]);
      } while (has_next(first) && (heads.empty() || !is_later(&first, heads.top())));
      if (has_next(first)) heads.push(&first);
    }
  }

 private:
  static constexpr std::size_t batch = 64 * 1024, page_size = 256;

  struct run {
    std::uint64_t position;
    std::size_t unread;
    std::vector<T> page = {};
    std::size_t at = 0;
  };

  /// For the spans of threads that take turns, merging is three times as fast as `std::sort`.
  void sort_recent() { std::stable_sort(recent_.begin(), recent_.end()); }

  bool has_next(run& from) const {
    if (from.at != from.page.size()) return true;
    from.page.resize(std::min(page_size, from.unread));
    file_.read(from.position, std::span(from.page));
    from.position += from.page.size() * sizeof(T);
    from.unread -= from.page.size();
    from.at = 0;
    return !from.page.empty();
  }

  temporary_file file_;
  std::vector<T> recent_;
  std::vector<run> runs_;
};

}  // namespace tracelet::analysis
