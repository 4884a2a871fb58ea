#pragma once

#include <fmt/core.h>

#include <deque>
#include "analysis/base/limits.hpp"
#include "analysis/base/notes.hpp"

#include "analysis/export/merge/merge_survey.hpp"

namespace tracelet::analysis {

using merge_surveys = std::deque<merge_survey>;

/// How the traces of a merge get onto one clock.
struct alignment {
  std::vector<std::int64_t> offsets_ns;  // to add to each trace's times
  std::int64_t base_time_ns = 0;
  trace_notes notes;  // how it was found, and how far to trust it
};

inline bool has_base_time(merge_survey const& trace) noexcept {
  return trace.info.base_time_ns > 0 && trace.info.base_time_ns <= limits::latest_ns;
}

/// The trace whose marker comes latest keeps its times, so that none moves below zero.
inline alignment align_by_marker(merge_surveys const& traces, std::string const& marker) {
  merge_survey const& anchor = *std::max_element(
      traces.begin(), traces.end(), [](auto& a, auto& b) { return a.marker_ns < b.marker_ns; });
  alignment result{{}, anchor.info.base_time_ns, {}};
  for (merge_survey const& trace : traces) {
    if (!trace.marker_ns) {
      throw trace_error(
          fmt::format("{}: no instant or finished span is named \"{}\", so it cannot be aligned",
                      input_name(trace.path), marker));
    }
    result.offsets_ns.push_back(anchor.marker_ns.value_or(0) - *trace.marker_ns);
  }
  result.notes.push_back(fmt::format("aligned by the marker \"{}\"", marker));
  if (std::any_of(traces.begin(), traces.end(),
                  [&](auto& t) { return t.markers != anchor.markers; })) {
    result.notes.emplace_back(
        "warning: the traces hold the marker different numbers of times, so "
        "their first ones may not be the same moment");
  }
  return result;
}

/// Traces without a base time start together with the earliest that has one. If none has, all keep
/// their times, which may well be those of one clock.
inline alignment align_by_base_time(merge_surveys const& traces) {
  std::optional<std::int64_t> base_ns, first_ns;
  for (merge_survey const& trace : traces) {
    if (!has_base_time(trace)) continue;
    base_ns = std::min(base_ns.value_or(INT64_MAX), trace.info.base_time_ns);
  }
  alignment result{std::vector<std::int64_t>(traces.size()), base_ns.value_or(0), {}};
  if (!base_ns) {
    result.notes.emplace_back(
        "warning: not aligned, since no trace has baseTimeNanoseconds; times "
        "are as in the files. --align NAME aligns by a shared marker");
    return result;
  }
  result.notes.emplace_back("aligned by baseTimeNanoseconds, which trusts the hosts' clocks");
  for (std::size_t at = 0; at < traces.size(); ++at) {
    if (!has_base_time(traces[at])) continue;
    std::int64_t const offset_ns = traces[at].info.base_time_ns - *base_ns;
    result.offsets_ns[at] = offset_ns;
    if (auto const own_ns = traces[at].first_ns) {
      first_ns = std::min(first_ns.value_or(limits::latest_ns), *own_ns + offset_ns);
    }
  }
  for (std::size_t at = 0; at < traces.size(); ++at) {
    if (has_base_time(traces[at])) continue;
    result.offsets_ns[at] = first_ns.value_or(0) - traces[at].first_ns.value_or(0);
    result.notes.push_back(
        fmt::format("warning: {} has no baseTimeNanoseconds, and merely starts with the others. "
                    "--align NAME aligns by a shared marker",
                    input_name(traces[at].path)));
  }
  return result;
}

/// Throws if a trace would end later than any reader accepts.
inline alignment align(merge_surveys const& traces, std::optional<std::string> const& marker) {
  alignment result = marker ? align_by_marker(traces, *marker) : align_by_base_time(traces);
  for (std::size_t at = 0; at < traces.size(); ++at) {
    if (result.offsets_ns[at] > limits::latest_ns - traces[at].last_ns.value_or(0)) {
      throw trace_error(input_name(traces[at].path) + ": once aligned, its times pass the limit");
    }
  }
  return result;
}

}  // namespace tracelet::analysis
