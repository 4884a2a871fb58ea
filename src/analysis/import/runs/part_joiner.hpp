#pragma once

#include <set>
#include <tracelet/event/stored_event.hpp>
#include <unordered_map>
#include "analysis/base/keyed_list.hpp"
#include "analysis/base/times.hpp"
#include "analysis/base/value_text.hpp"
#include "analysis/import/own_ids.hpp"
#include "analysis/import/trace_losses.hpp"

namespace tracelet::analysis {

/// Makes one trace of several files: each in turn, and then `end`. They are consecutive parts of a
/// rotation, or the processes of one run in the order of their starts.
class part_joiner final : public event_sink {
 public:
  explicit part_joiner(event_sink& out) noexcept : out_(&out) {}

  void start(trace_info const& info) override {
    std::string const pid = member_text(info.details, "pid");
    if (!std::exchange(has_started_, true)) {
      first_pid_ = pid;
      base_time_ns_ = info.base_time_ns;
      for (std::string_view const key : {complete_from_key, since_key}) {
        if (auto const time_ns = integer_detail(info, key))
          first_details_.push_back(integer_field(key, *time_ns));
      }
      last_ = stored_info(info);
      return out_->start(joined());
    }
    bool const is_first_process = pid == first_pid_ && info.base_time_ns == base_time_ns_;
    salt_ = is_first_process ? 0 : fingerprint(static_cast<std::uint64_t>(info.base_time_ns), pid);
    shift_ns_ = info.base_time_ns - base_time_ns_;
  }

  void write(event const& e) override {
    if (e.kind == event_kind::begin) {
      // Each part announces the open spans again.
      std::uint32_t& open = open_count(thread_key(e));
      if (e.depth < open) return;
      ++open;
    } else if (e.announced) {
      --open_count(thread_key(e));
    }
    salt_ == 0 ? out_->write(e) : write_of_other_process(e);
  }

  void finish(trace_info const& info) override {
    dropped_ += std::min(info.dropped_events, ~dropped_);
    for (std::string_view const key : lack_keys) {
      if (has_detail(info, key)) lacks_.insert(key);
    }
    overwritten_ += std::min(info.overwritten_events, ~overwritten_);
    truncated_ = truncated_ || info.truncated;
    last_ = stored_info(info);
  }

  void end() { out_->finish(joined()); }

 private:
  /// Events come in long runs of one thread. Only the threads with open spans take memory.
  std::uint32_t& open_count(std::uint64_t thread) {
    if (thread == thread_) return open_;
    if (open_ != 0) parked_[thread_] = open_;
    auto const found = parked_.extract(thread_ = thread);
    return open_ = found ? found.mapped() : 0;
  }

  void write_of_other_process(event e) {
    if (has_time(e)) e.time_ns += shift_ns_;
    give_own_ids(e, args_, [this](std::uint64_t id) { return id ^ salt_; });
    out_->write(e);
  }

  trace_info joined() {
    details_.clear();
    for_each_value(last_.details, [&](field_list value) {
      std::string_view const key = value[0].key;
      if (key != part_key && key != complete_from_key && key != since_key) append(details_, value);
    });
    details_.insert(details_.end(), first_details_.begin(), first_details_.end());
    for (std::string_view const key : lacks_) {
      if (find_field(details_, key) == nullptr) details_.push_back({field_kind::boolean, key, 1});
    }
    trace_info info = last_;
    if (shift_ns_ != 0) info.base_time_ns = base_time_ns_;
    info.dropped_events = dropped_;
    info.overwritten_events = overwritten_;
    info.truncated = truncated_;
    info.details = details_;
    return info;
  }

  event_sink* out_;
  std::unordered_map<std::uint64_t, std::uint32_t> parked_;  // the counts of the other threads
  std::uint64_t thread_ = 0;
  std::uint32_t open_ = 0;
  stored_info last_;
  std::vector<field> details_, first_details_, args_;
  std::string first_pid_;
  std::int64_t base_time_ns_ = 0, shift_ns_ = 0;
  std::uint64_t dropped_ = 0, overwritten_ = 0, salt_ = 0;
  bool has_started_ = false, truncated_ = false;
  std::set<std::string_view> lacks_;
};

}  // namespace tracelet::analysis
