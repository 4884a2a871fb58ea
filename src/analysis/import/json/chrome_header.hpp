#pragma once

#include <tracelet/event/stored_event.hpp>
#include "analysis/base/numbers.hpp"
#include "analysis/base/value_text.hpp"

namespace tracelet::analysis {

/// Gathers a `trace_info` from the members beside "traceEvents", which may precede or follow it.
class chrome_header {
 public:
  static bool wants(std::string_view key) noexcept {
    return key == "otherData" || key == "distributedInfo" || key == "baseTimeNanoseconds" ||
           key == "beginningOfTime" || key == "traceletRun" || is_kept_whole(key);
  }

  /// PyTorch's tools look for these. They travel as details.
  static bool is_kept_whole(std::string_view key) noexcept {
    return key == "deviceProperties" || key == "schemaVersion";
  }

  static bool holds_other_events(std::string_view key) noexcept {
    return key == "systemTraceEvents" || key == "samples" || key == "powerTraceAsString" ||
           key == "battorLogAsString";
  }

  /// `value` is a whole top-level member.
  void read(field_list value) {
    field const& head = value.front();
    field_list const members = members_of(value);
    if (head.key == "baseTimeNanoseconds") {
      info_.base_time_ns = parse_scaled(value_text(value, head), 0).value_or(0);
    } else if (head.key == "beginningOfTime") {  // Clang's, in microseconds
      info_.base_time_ns = parse_scaled(value_text(value, head), 3).value_or(0);
    } else if (head.key == "distributedInfo") {
      info_.rank = parse_scaled(member_text(members, "rank"), 0).value_or(-1);
    } else if (is_kept_whole(head.key)) {
      keep_detail(value);
    } else {
      // "traceletRun" has some of the details ahead of the events, until "otherData" gives all.
      details_.erase(details_.begin(), details_.begin() + std::exchange(early_details_, 0));
      bool const is_early = head.key == "traceletRun" && details_.empty();
      for_each_value(members, [&](field_list member) { read_other(member); });
      if (is_early) early_details_ = std::ssize(details_);
    }
  }

  void mark_truncated() noexcept { info_.truncated = true; }
  void add_detail(field const& detail) {
    if (find_field(details_, detail.key) == nullptr) keep_detail({&detail, 1});
  }

  /// Valid until the next call.
  trace_info const& info() {
    info_.details = details_;
    return info_;
  }

 private:
  void read_other(field_list value) {
    std::string_view const key = value.front().key;
    auto const count = [&] {
      std::int64_t const number = parse_scaled(member_text(value, key), 0).value_or(0);
      return static_cast<std::uint64_t>(std::max<std::int64_t>(number, 0));
    };
    auto const real = [&] {
      double const number = parse_real(member_text(value, key)).value_or(0);
      return is_finite(number) ? number : 0;
    };
    if (key == "dropped_events") {
      info_.dropped_events = count();
    } else if (key == "overwritten_events") {
      info_.overwritten_events = count();
    } else if (key == "clock_cost_ns") {
      info_.clock_cost_ns = real();
    } else if (key == "clock_resolution_ns") {
      info_.clock_resolution_ns = real();
    } else if (key == "truncated") {
      if (member_text(value, key) == "true") mark_truncated();
    } else {
      keep_detail(value);
    }
  }

  void keep_detail(field_list value) {
    field_list const copy = copies_.emplace_back(value).args();
    details_.insert(details_.end(), copy.begin(), copy.end());
  }

  trace_info info_;
  std::vector<stored_event> copies_;
  std::vector<field> details_;  // they view `copies_`
  std::ptrdiff_t early_details_ = 0;
};

}  // namespace tracelet::analysis
