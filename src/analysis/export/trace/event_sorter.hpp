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
  void write(event const& e) override {
    recent_.emplace_back(e);
    recent_bytes_ += sizeof(stored_event) + 8 * packed_size(e) + e.args.size_bytes();
    if (recent_bytes_ > 8 * limits::mebibyte) spill();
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
        if (head const next(thread_key(e), e.time_ns, at); !heads.empty() && heads.top() < next) {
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

  void spill() {
    std::vector<std::tuple<std::uint64_t, std::int64_t, std::size_t>> order;
    for (stored_event const& e : recent_)
      order.emplace_back(thread_key(e.view()), e.view().time_ns, order.size());
    std::sort(order.begin(), order.end());
    for (auto const& place : order) {
      std::uint64_t const position = spool_.put(recent_[std::get<2>(place)].view());
      if (&place == order.data()) runs_.push_back({position, order.size()});
    }
    recent_.clear();
    recent_bytes_ = 0;
  }

  std::vector<stored_event> recent_;
  std::size_t recent_bytes_ = 0;
  event_spool spool_;
  std::vector<run> runs_;
};

}  // namespace tracelet::analysis
