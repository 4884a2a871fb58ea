#pragma once

#include <map>
#include <unordered_map>

#include "analysis/base/fields.hpp"
#include "analysis/base/forwarding_sink.hpp"
#include "analysis/model/trace_outline.hpp"

namespace tracelet::analysis {

/// Passes on the names of threads and processes, and whatever touches the window. Spans stay
/// whole, so those that enclose the window are kept.
class window_filter final : public forwarding_sink {
 public:
  /// `extent` has seen the whole trace.
  window_filter(event_sink& next, time_window window, trace_outline const& extent)
      : forwarding_sink(next),
        extent_(&extent),
        window_(extent.resolve(window)),
        is_whole_(window == time_window()) {}

  void write(event const& e) override {
    if (is_whole_ || !has_time(e)) return forwarding_sink::write(e);
    bool const inside = window_.touches(e.time_ns, e.time_ns + e.duration_ns);
    is_empty_ = is_empty_ && !inside;

    if (e.kind == event_kind::counter && e.time_ns <= window_.from_ns) keep_sample(e);
    if (e.kind != event_kind::begin && !e.announced) {
      if (inside) forwarding_sink::write(e);
      return;
    }
    if (e.time_ns >= window_.to_ns) return;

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

  /// Each counter enters the window with the value that it had. In a file that is not sorted, that
  /// is known only now.
  void finish(trace_info const& info) override {
    for (auto const& [series, sample] : samples_) {
      event entry = sample.view();
      if (is_empty_ || entry.time_ns == window_.from_ns) continue;
      entry.time_ns = window_.from_ns;
      forwarding_sink::write(entry);
    }
    forwarding_sink::finish(info);
  }

  trace_notes notes() const {
    if (is_whole_ || !is_empty_) return {};
    trace_notes found{"no event is in the window; " + extent_->extent_text()};
    extent_->note_stray(found);
    return found;
  }

 private:
  void keep_sample(event const& e) {
    auto const [kept, is_new] =
        samples_.try_emplace({e.pid, fmt::format("{}{}{}", e.category, null_character, e.name)}, e);
    if (!is_new && kept->second.view().time_ns <= e.time_ns) kept->second = stored_event(e);
  }

  trace_outline const* extent_;
  time_range window_;
  bool is_whole_, is_empty_ = true;
  std::unordered_map<std::uint64_t, std::vector<stored_event>> waiting_;
  std::map<std::pair<std::uint32_t, std::string>, stored_event>
      samples_;  // the last ones before the window
};

}  // namespace tracelet::analysis
