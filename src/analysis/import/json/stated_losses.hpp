#pragma once

#include <array>

#include "analysis/base/value_text.hpp"

// How other producers say in Chrome's JSON that they lost events.
namespace tracelet::analysis {

/// Chromium's, before it used Perfetto.
inline constexpr std::string_view overflow_event = "trace_buffer_overflowed";

/// For a member beside "traceEvents": VizTracer's, Chromium's and Perfetto's, and Kineto's log.
inline bool may_state_loss(std::string_view key) noexcept {
  return key == "viztracer_metadata" || key == "metadata" || key == "INFO" || key == "WARNING" ||
         key == "ERROR";
}

/// Whether Perfetto's statistics, which may lie among a user's own metadata, count a loss.
inline bool counts_loss(field_list statistics) {
  constexpr std::string_view counts[] = {
      "chunks_overwritten", "chunks_discarded",  "patches_failed", "abi_violations",
      "packet_loss",        "sequences_dropped", "flushes_failed", "flush_failed"};
  std::string_view key;  // for an element, its array's
  return std::ranges::any_of(statistics, [&](field const& f) {
    if (!f.key.empty()) key = f.key;
    return f.is_number() && f.as_real() > 0 &&
           std::ranges::any_of(counts,
                               [&](std::string_view count) { return key.ends_with(count); });
  });
}

inline bool logs_loss(field const& line) {
  return contains(line.text, "Exceeded max GPU buffer count") ||
         contains(line.text, "CollectTrace stopped by") ||
         contains(line.text, "stopped early? = 1") ||
         (contains(line.text, "] Dropped ") && contains(line.text, " activity records"));
}

inline bool states_loss(std::string_view key, field_list value) {
  field_list const members = members_of(value);
  if (key == "viztracer_metadata") return member_text(members, "overflow") == "true";
  if (key != "metadata") return std::ranges::any_of(value, logs_loss);
  return std::ranges::any_of(
      std::array{"perfetto_trace_stats", "trace_processor_stats"}, [&](char const* name) {
        field const* const statistics = find_field(members, name);
        return statistics != nullptr && counts_loss(whole_value(members, *statistics));
      });
}

}  // namespace tracelet::analysis
