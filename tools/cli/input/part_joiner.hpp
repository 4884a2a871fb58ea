#pragma once

#include <optional>
#include <tracelet/analysis/read/trace_losses.hpp>
#include <tracelet/analysis/value_text.hpp>
#include <tracelet/event/stored_event.hpp>
#include <tracelet/event/thread_key.hpp>
#include <unordered_map>
#include <vector>
#include "common/library.hpp"

namespace tracelet::cli {

/// Makes one trace of consecutive parts of a rotation: each part in turn, and then `end`.
class part_joiner final : public event_sink {
 public:
  explicit part_joiner(event_sink& out) noexcept : out_(&out) {}

  void start(trace_info const& info) override {
    if (std::exchange(has_started_, true)) return;
    complete_from_ns_ = complete_from_ns(info);
    keep(info);
    out_->start(joined());
  }

  void write(event const& e) override {
    if (e.kind == event_kind::begin) {
      // Each part announces the open spans again.
      std::uint32_t& open = open_[thread_key(e)];
      if (e.depth < open) return;
      ++open;
    } else if (e.announced && --open_[thread_key(e)] == 0) {
      open_.erase(thread_key(e));
    }
    out_->write(e);
  }

  void finish(trace_info const& info) override {
    dropped_ += std::min(info.dropped_events, ~dropped_);
    truncated_ = truncated_ || info.truncated;
    keep(info);
  }

  /// That of the part that was read last.
  trace_info const& last_info() const noexcept { return last_; }

  void end() { out_->finish(joined()); }

 private:
  void keep(trace_info const& info) {
    last_details_ = stored_event(info.details);
    last_ = info;
    last_.details = last_details_.args();
  }

  trace_info joined() {
    details_.clear();
    for (std::size_t at = 0; at < last_.details.size(); at = skip_value(last_.details, at)) {
      field_list const value = whole_value(last_.details, last_.details[at]);
      if (value[0].key == part_key || value[0].key == complete_from_key) continue;
      details_.insert(details_.end(), value.begin(), value.end());
    }
    if (complete_from_ns_) details_.push_back(integer_field(complete_from_key, *complete_from_ns_));
    trace_info info = last_;
    info.dropped_events = dropped_;
    info.truncated = truncated_;
    info.details = details_;
    return info;
  }

  event_sink* out_;
  std::unordered_map<std::uint64_t, std::uint32_t> open_;  // by thread
  trace_info last_;
  stored_event last_details_;
  std::vector<field> details_;
  std::optional<std::int64_t> complete_from_ns_;
  std::uint64_t dropped_ = 0;
  bool has_started_ = false, truncated_ = false;
};

}  // namespace tracelet::cli
