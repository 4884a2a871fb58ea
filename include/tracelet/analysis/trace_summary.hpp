#pragma once

#include <functional>
#include <string>
#include <tracelet/analysis/read_trace.hpp>
#include <tracelet/analysis/spans/span_groups.hpp>
#include <tracelet/analysis/spans/span_table.hpp>
#include <tracelet/analysis/summary_options.hpp>
#include <tracelet/stats/totals_table.hpp>
#include <vector>

namespace tracelet {
inline namespace TRACELET_ABI {

class trace_summary;

namespace detail {

/// Reads the trace at a path into a table, and returns the notes that the summary is to keep.
using span_reader = std::function<trace_notes(std::string const& path, span_table& spans)>;

inline trace_notes read_spans(std::string const& path, span_table& spans) {
  trace_notes notes = read_trace(path, spans, spans.needed_input());
  notes.insert(notes.end(), spans.notes().begin(), spans.notes().end());
  return notes;
}

/// What lies behind the rows: every duration, and the clocks' grain.
inline span_groups const& groups_of(trace_summary const& summary) noexcept;

}  // namespace detail

/// Where the time went in some traces. Percentiles are exact.
class trace_summary {
 public:
  /// Reads the files. Throws `trace_error` if one is unreadable.
  explicit trace_summary(std::vector<std::string> const& paths, summary_options const& options = {})
      : trace_summary(paths, options, detail::read_spans) {}

  /// Internal, for a caller that also looks at each trace. One trace's spans are held at a time.
  trace_summary(std::vector<std::string> const& paths, summary_options const& options,
                detail::span_reader const& read) {
    for (std::string const& path : paths) {
      detail::span_table spans(options);
      for (std::string const& note : read(path, spans)) {
        notes_.push_back(detail::join({detail::input_name(path), ": ", note}));
      }
      groups_.add(spans);
    }
    groups_.note_names_in_two_rows(notes_);
    rows_ = groups_.totals();
    if (detail::is_saturated(rows_)) notes_.emplace_back(detail::saturated_note);
  }

  /// Largest self time first. Their names are valid as long as this object.
  std::vector<span_totals> const& rows() const noexcept { return rows_; }
  trace_notes const& notes() const noexcept { return notes_; }

 private:
  friend detail::span_groups const& detail::groups_of(trace_summary const& summary) noexcept;

  detail::span_groups groups_;
  std::vector<span_totals> rows_;
  trace_notes notes_;
};

inline detail::span_groups const& detail::groups_of(trace_summary const& summary) noexcept {
  return summary.groups_;
}

}  // namespace TRACELET_ABI
}  // namespace tracelet
