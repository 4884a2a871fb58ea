#pragma once

#include <string>
#include <tracelet/analysis/read_trace.hpp>
#include <tracelet/analysis/spans/span_groups.hpp>
#include <tracelet/analysis/spans/span_table.hpp>
#include <tracelet/analysis/summary_options.hpp>
#include <tracelet/stats/totals_table.hpp>
#include <vector>

namespace tracelet {
inline namespace TRACELET_ABI {

/// Where the time went in some traces. Percentiles are exact.
class trace_summary {
 public:
  /// Reads the files. Throws `trace_error` if one is unreadable.
  explicit trace_summary(std::vector<std::string> const& paths,
                         summary_options const& options = {}) {
    for (std::string const& path : paths) {
      detail::span_table spans(options);
      add_notes(path, read_trace(path, spans, spans.needed_input()));
      add_notes(path, spans.notes());
      groups_.add(spans);
    }
    for (std::string& note : groups_.notes()) notes_.push_back(std::move(note));
    rows_ = groups_.totals();
    if (detail::is_saturated(rows_)) notes_.emplace_back(detail::saturated_note);
  }

  /// Largest self time first. Their names are valid as long as this object.
  std::vector<span_totals> const& rows() const noexcept { return rows_; }
  trace_notes const& notes() const noexcept { return notes_; }

 private:
  void add_notes(std::string const& path, trace_notes const& notes) {
    for (std::string const& note : notes)
      notes_.push_back(detail::join({detail::input_name(path), ": ", note}));
  }

  detail::span_groups groups_;
  std::vector<span_totals> rows_;
  trace_notes notes_;
};

}  // namespace TRACELET_ABI
}  // namespace tracelet
