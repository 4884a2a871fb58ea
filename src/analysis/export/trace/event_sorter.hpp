#pragma once

#include <queue>
#include <tracelet/event/stored_event.hpp>
#include <tuple>
#include "analysis/base/event_spool.hpp"

namespace tracelet::analysis {

/// Sorts any number of events by thread and time in a few MiB, through a temporary file. Ties keep
/// their order.
class event_sorter final : public event_sink {
 public:
  /// Without `by_thread`, it goes by time alone.
  explicit event_sorter(bool by_thread = true) noexcept : by_thread_(by_thread) {}

  void write(event const& e) override {
    std::size_t const from = recent_.size();
    event_spool::pack(e, recent_);
    order_.emplace_back(key_of(e), e.time_ns, from, recent_.size() - from);
    if (recent_.size() > 7 * limits::mebibyte / sizeof recent_[0]) spill();
  }

  void take_all(std::invocable<event const&> auto take) {
    spill();
    using head =
        std::tuple<std::uint64_t, std::int64_t, std::size_t>;  // with the number of its run
    std::priority_queue<head, std::vector<head>, std::greater<>> heads;
    for (std::size_t at = 0; at < runs_.size(); ++at) heads.emplace(0, INT64_MIN, at);
    while (!heads.empty()) {
      std::size_t const at = std::get<2>(heads.top());
      heads.pop();
      // Most traces are nearly sorted, so a run keeps its turn for long.
      for (run& own = runs_[at]; own.count != 0; --own.count, own.position = spool_.cursor()) {
        event const e = spool_.get(own.position);
        if (head const next(key_of(e), e.time_ns, at); !heads.empty() && heads.top() < next) {
          heads.push(next);
          break;
        }
        take(e);
      }
    }
  }

 private:
  struct run {
    std::uint64_t position;
    std::size_t count;
  };

  std::uint64_t key_of(event const& e) const noexcept { return by_thread_ ? thread_key(e) : 0; }

  void spill() {
    std::sort(order_.begin(), order_.end());
    for (auto const& place : order_) {
      std::uint64_t const position =
          spool_.put(std::span(recent_).subspan(std::get<2>(place), std::get<3>(place)));
      if (&place == order_.data()) runs_.push_back({position, order_.size()});
    }
    recent_.clear();
    order_.clear();
  }

  std::vector<std::uint64_t> recent_;
  // The thread and the time of each of those, and where its words are.
  std::vector<std::tuple<std::uint64_t, std::int64_t, std::size_t, std::size_t>> order_;
  event_spool spool_;
  std::vector<run> runs_;
  bool by_thread_;
};

}  // namespace tracelet::analysis
