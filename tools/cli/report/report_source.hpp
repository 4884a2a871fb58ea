#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "common/call_tree.hpp"
#include "common/counter_table.hpp"
#include "common/shared_rows.hpp"
#include "diff/diff_side.hpp"
#include "input/traced_run.hpp"
#include "report/open_stacks.hpp"
#include "report/report_thinning.hpp"
#include "report/sampled_tree.hpp"
#include "slowest/slow_calls.hpp"

namespace tracelet::cli {

/// Something that a report says about one of its files.
template <class What>
struct about_file {
  std::string file;
  What what;
};

/// The time that some events cover.
struct time_extent {
  std::int64_t from_ns = INT64_MAX, to_ns = 0;

  void cover(std::int64_t start_ns, std::int64_t end_ns) noexcept {
    from_ns = std::min(from_ns, start_ns);
    to_ns = std::max(to_ns, end_ns);
  }
};

struct counter_chart {
  static constexpr std::size_t slices = 250;

  counter_row totals;                  // of all samples
  std::vector<counter_sample> points;  // those that are drawn
  time_extent extent;                  // of its trace
};

/// All that a report may show of any number of traces.
struct report_source {
  /// Only a comparison needs each trace's figures apart.
  void add(traced_run const& trace, bool for_comparison) {
    std::string const file = input_name(trace.files.name());
    files.push_back(file);
    reading.push_back(trace.reading);
    groups.add(trace.spans);
    add_with_samples(tree, trace.spans, trace.samples);
    if (for_comparison) runs.add_run(trace.spans);
    // A note of the reader is a warning: the trace is not all that was recorded.
    for (std::string const& note : trace.reading) warnings.push_back({file, note});
    for (std::string const& note : trace.spans.notes()) remarks.push_back({file, note});
    for (open_stack& stack : open_stacks(trace.spans)) open.push_back({file, std::move(stack)});
    add_counters(file, trace);
  }

  std::vector<std::string> files;
  std::vector<trace_notes> reading;  // the reader's notes on each
  diff_side runs;
  span_groups groups;
  call_tree tree;
  std::vector<about_file<counter_chart>> counters;
  std::vector<about_file<std::string>> warnings, remarks;
  std::vector<about_file<open_stack>> open;
  std::map<std::string, std::vector<slow_call>, std::less<>> slowest;  // by name
  std::int64_t longest_ns = 0;                                         // of the traces

 private:
  void add_counters(std::string const& file, traced_run const& trace) {
    time_extent extent;
    trace.spans.for_each(
        [&](span_record const& span) { extent.cover(span.start_ns, span.end_ns); });
    for (counter_series const& series : trace.counters.series()) {
      for (counter_sample const& at : series.samples) extent.cover(at.time_ns, at.time_ns);
    }
    longest_ns = std::max(longest_ns, extent.to_ns - extent.from_ns);

    std::vector<counter_row> totals;
    add_counter_rows(totals, trace.counters);
    auto next = totals.begin();
    for (counter_series const& series : trace.counters.series()) {
      if (series.samples.empty()) continue;
      counters.push_back(
          {file, {*next++, thin_samples(series.samples, counter_chart::slices), extent}});
    }
  }
};

}  // namespace tracelet::cli
