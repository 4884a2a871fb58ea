#pragma once

#include <string>
#include <tracelet/analysis/read_trace.hpp>
#include <tracelet/analysis/span_groups.hpp>
#include <tracelet/analysis/span_table.hpp>
#include <tracelet/analysis/summary_options.hpp>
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
      detail::span_table table(options);
      add_notes(path, read_trace(path, table, table.reading()));
      add_notes(path, table.notes());
      groups_.add(table);
    }
    groups_.note_twins(notes_);
    rows_ = groups_.totals();
  }

  /// Largest self time first. Their names are valid as long as this object.
  std::vector<span_totals> const& rows() const noexcept { return rows_; }
  trace_notes const& notes() const noexcept { return notes_; }

 private:
  void add_notes(std::string const& path, trace_notes const& notes) {
    for (std::string const& note : notes) {
      notes_.push_back(detail::join({detail::input_name(path), ": ", note}));
    }
  }

  detail::span_groups groups_;
  std::vector<span_totals> rows_;
  trace_notes notes_;
};

}  // namespace TRACELET_ABI
}  // namespace tracelet
