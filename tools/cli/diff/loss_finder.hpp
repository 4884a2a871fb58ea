#pragma once

#include <string_view>
#include <tracelet/analysis/read/forwarding_sink.hpp>
#include <tracelet/analysis/read/trace_losses.hpp>

#include "common/library.hpp"

namespace tracelet::cli {

/// Finds out whether a trace holds less than its whole run.
class loss_finder final : public forwarding_sink {
 public:
  using forwarding_sink::forwarding_sink;

  void finish(trace_info const& info) override {
    if (complete_from_ns(info) || find_field(info.details, continued_mark.key) != nullptr)
      found_ = "is only a part of its run";
    if (find_field(info.details, unfinished_run.key) != nullptr) found_ = "is of an unfinished run";
    if (find_field(info.details, left_out_key) != nullptr) found_ = "has events without a time";
    if (find_field(info.details, damaged_key) != nullptr) found_ = "has damaged events";
    if (info.dropped_events != 0 || info.overwritten_events != 0) found_ = "lost events";
    if (info.truncated) found_ = "is truncated";
    forwarding_sink::finish(info);
  }

  /// Words to follow "the trace". Empty if it is whole.
  std::string_view found() const noexcept { return found_; }

 private:
  std::string_view found_;
};

}  // namespace tracelet::cli
