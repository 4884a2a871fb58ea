#pragma once

#include <cstdint>
#include <tracelet/analysis/read/forwarding_sink.hpp>
#include <tracelet/analysis/time_window.hpp>
#include <tracelet/event/stored_event.hpp>
#include <tracelet/event/thread_key.hpp>
#include <unordered_map>
#include <vector>

#include "common/library.hpp"

namespace tracelet::cli {

/// Passes on the names of threads and processes, and whatever touches the window. Spans stay
/// whole, so those that enclose the window are kept.
class window_filter final : public forwarding_sink {
 public:
  window_filter(event_sink& next, time_window window, std::int64_t origin_ns)
      : forwarding_sink(next), window_(window), origin_ns_(origin_ns) {}

  void write(event const& e) override {
    if (!has_time(e)) return forwarding_sink::write(e);
    std::int64_t const start_ns = e.time_ns - origin_ns_;
    bool const inside = touches(window_, start_ns, e.duration_ns);
    is_empty_ = is_empty_ && !inside;
    if (e.kind != event_kind::begin && !e.announced) {
      if (inside) forwarding_sink::write(e);
      return;
    }
    if (start_ns >= window_.to_ns) return;

    // A begin before the window waits until its thread gets there, unless its span ends first.
    std::vector<stored_event>& waiting = waiting_[thread_key(e)];
    if (!inside && e.kind == event_kind::begin) {
      waiting.emplace_back(e);
    } else if (!inside && e.depth < waiting.size()) {
      waiting.erase(waiting.begin() + e.depth);
    } else {
      for (std::uint32_t depth = 0; depth < waiting.size(); ++depth) {
        event begin = waiting[depth].view();
        begin.depth = depth;
        forwarding_sink::write(begin);
      }
      waiting.clear();
      forwarding_sink::write(e);
    }
  }

  bool is_empty() const noexcept { return is_empty_; }

 private:
  time_window window_;
  std::int64_t origin_ns_;
  bool is_empty_ = true;
  std::unordered_map<std::uint64_t, std::vector<stored_event>> waiting_;
};

}  // namespace tracelet::cli
