#pragma once

#include <tracelet/analysis/read_options.hpp>

#include <tracelet/base/utf8.hpp>

#include "analysis/base/times.hpp"
#include "analysis/dialects/source_sites.hpp"
#include "analysis/model/step_index.hpp"

namespace tracelet::analysis {

/// What a selection counts from, which may be anywhere in the file: the first event, the end, the
/// steps and the sites.
class trace_outline final : public event_sink {
 public:
  explicit trace_outline(bool finds_steps = true) noexcept : finds_steps_(finds_steps) {}

  static read_options needed_input() {
    std::vector<std::string> keys;
    for (known_argument const& known : known_arguments()) {
      if (known.use == argument_use::step) keys.emplace_back(known.key);
    }
    return {.needed_args = std::move(keys)};
  }

  void write(event const& e) override {
    if (!has_time(e)) return;
    if (e.time_ns == 0 && origin_ns_ > 0) first_at_zero_ = cut_text(e.name, 80);
    if (e.time_ns != 0) first_other_ns_ = std::min(first_other_ns_, e.time_ns);
    cover(e.time_ns, e.time_ns + e.duration_ns);
    if (finds_steps_) steps.read(e);
  }

  void finish(trace_info const& info) override {
    steps.finish(origin_ns());
    sites.add(info.details);
  }

  void cover(std::int64_t start_ns, std::int64_t end_ns) noexcept {
    origin_ns_ = std::min(origin_ns_, start_ns);
    end_ns_ = std::max(end_ns_, end_ns);
  }

  /// The time of the first event.
  std::int64_t origin_ns() const noexcept { return origin_ns_ == INT64_MAX ? 0 : origin_ns_; }

  time_range resolve(time_window window) const noexcept {
    return {timestamp_of(window.from_ns, window.from_anchor),
            window.to_ns == INT64_MAX ? INT64_MAX : timestamp_of(window.to_ns, window.to_anchor)};
  }

  /// For a window that holds nothing.
  std::string extent_text() const {
    if (origin_ns_ == INT64_MAX) return "the trace is empty";
    return fmt::format("times count from the first event, and the trace runs from {} to {}",
                       timestamp_text(origin_ns_), timestamp_text(end_ns_));
  }

  /// Notes an event at the time 0 if all others are far later, as when its time was never set.
  void note_stray(trace_notes& notes) const {
    constexpr std::int64_t hour_ns = 3'600'000'000'000;
    if (origin_ns_ != 0 || first_other_ns_ == INT64_MAX || first_other_ns_ < hour_ns ||
        first_other_ns_ / 100 < end_ns_ - first_other_ns_)
      return;
    notes.push_back(fmt::format(
        "\"{}\" has the time 0, long before the other events, and windows count from it; the "
        "others start at {}",
        first_at_zero_, timestamp_text(first_other_ns_)));
  }

  step_index steps;
  source_sites sites;

 private:
  std::int64_t timestamp_of(std::int64_t time_ns, time_anchor anchor) const noexcept {
    if (anchor == time_anchor::zero || origin_ns_ == INT64_MAX) return time_ns;
    std::int64_t const offset_ns = anchor == time_anchor::end ? end_ns_ : origin_ns_;
    if (offset_ns > 0) return std::min(time_ns, INT64_MAX - offset_ns) + offset_ns;
    return std::max(time_ns, INT64_MIN - offset_ns) + offset_ns;
  }

  std::int64_t origin_ns_ = INT64_MAX, end_ns_ = INT64_MIN;
  std::int64_t first_other_ns_ = INT64_MAX;  // of the times that are not 0
  std::string first_at_zero_;
  bool finds_steps_;
};

}  // namespace tracelet::analysis
