#pragma once

#include <string_view>
#include <tracelet/analysis/forwarding_sink.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// A detail of each trace from a mapped file, which a program removes when it finishes.
inline constexpr field unfinished_run{field_kind::boolean, "unfinished_run", 1};

/// A detail of a trace that had events which could not be read.
inline constexpr std::string_view left_out_key = "events_without_time";

/// Finds out whether a trace holds less than its whole run.
class loss_finder final : public forwarding_sink {
 public:
  using forwarding_sink::forwarding_sink;

  void finish(trace_info const& info) override {
    if (find_field(info.details, unfinished_run.key) != nullptr) found_ = "is of an unfinished run";
    if (find_field(info.details, left_out_key) != nullptr) found_ = "has events without a time";
    if (info.dropped_events != 0 || info.overwritten_events != 0) found_ = "lost events";
    if (info.truncated) found_ = "is truncated";
    forwarding_sink::finish(info);
  }

  /// Words to follow "the trace". Empty if it is whole.
  std::string_view found() const noexcept { return found_; }

 private:
  std::string_view found_;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
