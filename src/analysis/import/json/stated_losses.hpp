#pragma once

#include "analysis/base/fields.hpp"

// How other producers say in Chrome's JSON that they lost events.
namespace tracelet::analysis {

/// Chromium's, before it used Perfetto.
inline constexpr std::string_view overflow_event = "trace_buffer_overflowed";

/// For a member beside "traceEvents": VizTracer's, Chromium's and Perfetto's, and Kineto's log.
inline bool may_state_loss(std::string_view key) noexcept {
  return key == "viztracer_metadata" || key == "metadata" || key == "INFO" || key == "WARNING" ||
         key == "ERROR";
}

inline bool states_loss(field_list value) {
  constexpr std::string_view counts[] = {
      "chunks_overwritten", "chunks_discarded",  "patches_failed", "abi_violations",
      "packet_loss",        "sequences_dropped", "flushes_failed"};
  constexpr std::string_view messages[] = {"Exceeded max GPU buffer count",
                                           "CollectTrace stopped by", "stopped early? = 1"};
  std::string_view key;  // for an element, its array's
  for (field const& f : value) {
    if (!f.key.empty()) key = f.key;
    if (key == "overflow" && f.kind == field_kind::boolean && f.bits != 0) return true;
    if (f.is_number() && f.as_real() > 0 &&
        std::ranges::any_of(counts, [&](std::string_view count) { return key.ends_with(count); }))
      return true;
    if (std::ranges::any_of(messages,
                            [&](std::string_view text) { return contains(f.text, text); }) ||
        (contains(f.text, "] Dropped ") && contains(f.text, " activity records")))
      return true;
  }
  return false;
}

}  // namespace tracelet::analysis
