#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <set>
#include <tracelet/analysis/read/forwarding_sink.hpp>
#include <tracelet/analysis/spans/span_lanes.hpp>
#include <tracelet/event/stored_event.hpp>
#include <tracelet/event/thread_key.hpp>
#include <utility>
#include <vector>

#include "common/library.hpp"

// Some viewers nest the spans that start together by their order in a JSON file, where ONNX Runtime
// has children first. Mending that takes two passes: a parent may come any time later.

namespace tracelet::cli {

/// The writer itself orders the spans that were announced. An empty one may have ended before the
/// others began.
constexpr bool may_tie(event const& e) noexcept {
  return e.kind == event_kind::span && !e.announced && e.duration_ns != 0;
}

/// Spans of one thread and start, by their numbers of arrival, parents first.
using tie_map = std::map<std::pair<std::uint64_t, std::int64_t>, std::vector<std::uint32_t>>;

class tie_finder final : public forwarding_sink {
 public:
  using forwarding_sink::forwarding_sink;

  void write(event const& e) override {
    forwarding_sink::write(e);
    if (!may_tie(e)) return;
    spans_.write(e, arrivals_++);
    threads_.insert(thread_key(e));
  }

  /// The ties that arrived in another order than they nest in.
  tie_map take_misordered() {
    spans_.finish();
    std::vector<std::uint64_t> const thread_of_lane(threads_.begin(), threads_.end());
    tie_map ties;
    tie_map::key_type key;
    std::vector<std::uint32_t> order;
    auto const keep = [&] {
      if (!std::is_sorted(order.begin(), order.end())) ties[key] = order;
      order.clear();
    };
    spans_.for_each([&](lane_span const& span) {
      if (key != std::pair(thread_of_lane[span.lane], span.start_ns)) keep();
      key = {thread_of_lane[span.lane], span.start_ns};
      order.push_back(span.tag);
    });
    keep();
    return ties;
  }

 private:
  span_lanes spans_;
  std::set<std::uint64_t> threads_;
  std::uint32_t arrivals_ = 0;
};

/// Holds the spans of each tie until the last has come. Other events of that thread and moment wait
/// too, since an arrow must follow its span.
class tie_mender final : public forwarding_sink {
 public:
  tie_mender(event_sink& next, tie_map ties) : forwarding_sink(next), ties_(std::move(ties)) {}

  void write(event const& e) override {
    std::uint32_t const arrival = may_tie(e) ? arrivals_++ : 0;
    auto const tie = ties_.find({thread_key(e), e.time_ns});
    bool const is_live = e.kind == event_kind::begin || e.announced;
    if (tie == ties_.end() || is_live || (!may_tie(e) && !held_.contains(tie->first))) {
      return forwarding_sink::write(e);
    }
    waiting& held = held_[tie->first];
    if (!may_tie(e)) {
      held.others.emplace_back(e);
      return;
    }
    held.spans.try_emplace(arrival, e);
    if (held.spans.size() == tie->second.size()) release(tie);
  }

  void finish(trace_info const& info) override {
    while (!held_.empty()) release(ties_.find(held_.begin()->first));
    forwarding_sink::finish(info);
  }

 private:
  struct waiting {
    std::map<std::uint32_t, stored_event> spans;
    std::vector<stored_event> others;
  };

  // Spans that the first pass did not see, in a file that has changed since, are still written.
  void release(tie_map::iterator tie) {
    waiting held = std::move(held_.extract(tie->first).mapped());
    for (std::uint32_t const arrival : tie->second) {
      if (auto span = held.spans.extract(arrival)) forwarding_sink::write(span.mapped().view());
    }
    for (auto& unforeseen : held.spans) forwarding_sink::write(unforeseen.second.view());
    for (stored_event& other : held.others) forwarding_sink::write(other.view());
    ties_.erase(tie);
  }

  tie_map ties_;
  std::map<tie_map::key_type, waiting> held_;
  std::uint32_t arrivals_ = 0;
};

}  // namespace tracelet::cli
