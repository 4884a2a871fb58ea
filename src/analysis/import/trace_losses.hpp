#pragma once

#include "analysis/base/limits.hpp"

namespace tracelet::analysis {

/// A detail of a journal whose program has not finished.
inline constexpr field unfinished_run{field_kind::boolean, "unfinished_run", 1};

/// Details of a trace that had events which could not be read.
inline constexpr std::string_view left_out_key = "events_without_time";
inline constexpr std::string_view damaged_key = "damaged_events";

/// A detail of a trace whose producer says that it lost events, but not how many.
inline constexpr field lost_events{field_kind::boolean, "lost_events", 1};

/// The note on JSON that may be whole, or may have been cut between two events.
inline constexpr std::string_view open_array_note =
    R"(the array of events has no "]", which the format allows)";

/// A trace that is made of several has each of these details that any of them has.
inline constexpr std::string_view lack_keys[] = {unfinished_run.key, partial_detail.key,
                                                 left_out_key, damaged_key, lost_events.key};

inline bool has_detail(trace_info const& info, std::string_view key) {
  return find_field(info.details, key) != nullptr;
}

inline std::optional<std::int64_t> integer_detail(trace_info const& info, std::string_view key) {
  field const* const found = find_field(info.details, key);
  if (found == nullptr || !found->is_number() || found->is_real()) return std::nullopt;
  return std::clamp(found->as_integer(), limits::earliest_ns, limits::latest_ns);
}

/// For a trace that lacks earlier events.
inline std::optional<std::int64_t> complete_from_ns(trace_info const& info) {
  return integer_detail(info, complete_from_key);
}

/// From when a trace has all events: the earlier ones were overwritten, cleared or filed elsewhere.
inline std::int64_t whole_from_ns(trace_info const& info) {
  return std::max(complete_from_ns(info).value_or(0), integer_detail(info, since_key).value_or(0));
}

/// Why a trace holds less than its whole run, as words to follow "the trace". Empty if it is whole.
inline std::string_view lack_of(trace_info const& info) {
  if (info.truncated) return "is truncated";
  if (info.dropped_events != 0 || info.overwritten_events != 0 || has_detail(info, lost_events.key))
    return "lost events";
  if (has_detail(info, damaged_key)) return "has damaged events";
  if (has_detail(info, left_out_key)) return "has events without a time";
  if (has_detail(info, unfinished_run.key)) return "is of an unfinished run";
  bool const is_part = complete_from_ns(info) || has_detail(info, continued_detail.key) ||
                       has_detail(info, partial_detail.key);
  return is_part ? "is only a part of its run" : "";
}

}  // namespace tracelet::analysis
