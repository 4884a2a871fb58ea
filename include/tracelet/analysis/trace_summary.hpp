#pragma once

#include <string>
#include <tracelet/analysis/read_trace.hpp>
#include <tracelet/analysis/summary_options.hpp>
#include <tracelet/stats/span_totals.hpp>
#include <vector>

namespace tracelet {
inline namespace TRACELET_READING_ABI {

/// Where the time went in some traces. Percentiles are exact.
class trace_summary {
 public:
  /// Reads the files and folders, as the command does. Throws `trace_error` if one is unreadable.
  explicit trace_summary(std::vector<std::string> const& paths,
                         summary_options const& options = {});
  trace_summary(trace_summary&&) = default;
  trace_summary& operator=(trace_summary&&) = default;

  /// Largest self time first. Their names are valid as long as this object.
  std::vector<span_totals> const& rows() const noexcept { return rows_; }

  trace_notes const& notes() const noexcept { return notes_; }

 private:
  std::vector<std::string> names_;
  std::vector<span_totals> rows_;
  trace_notes notes_;
};

}  // namespace TRACELET_READING_ABI
}  // namespace tracelet
