#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "common/call_tree.hpp"
#include "common/counter_table.hpp"
#include "common/shared_rows.hpp"
#include "common/summarize.hpp"
#include "diff/diff_side.hpp"
#include "report/report_thinning.hpp"

namespace tracelet::cli {

/// Takes one trace, for its spans and its counters at once, since a pipe can be read only once.
struct report_sink final : event_sink {
  report_sink(span_table& table, summary_options const& options)
      : spans(table), counters(options) {}

  void write(event const& e) override {
    spans.write(e);
    counters.write(e);
  }
  void finish(trace_info const& info) override {
    spans.finish(info);
    counters.finish(info);
  }

  span_table& spans;
  counter_table counters;
};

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
  /// Reads a trace into the sink, and returns what the reader noted.
  using reader = std::function<trace_notes(run_files const& run, report_sink& trace)>;

  /// Only a comparison needs each trace's figures apart, under names that do not hold ids.
  report_source(std::vector<run_files> const& traces, summary_options const& options,
                bool for_comparison, reader const& read) {
    summary = summarize(traces, options, [&](run_files const& run, span_table& spans) {
      if (for_comparison) spans.hide_ids();
      report_sink trace(spans, options);
      add(input_name(run.name()), trace, read(run, trace));
      if (for_comparison) add_run(spans);
    });
  }
  report_source() = default;

  span_groups const& groups() const noexcept { return groups_of(summary); }

  std::vector<std::string> files;
  diff_side runs;
  trace_summary summary = summarize({}, {}, {});  // of no trace, at first
  call_tree tree;
  std::vector<about_file<counter_chart>> counters;
  std::vector<about_file<std::string>> warnings, remarks;
  std::vector<about_file<open_row>> open;
  std::int64_t longest_ns = 0;  // of the traces

 private:
  /// A note of the reader is a warning: the trace is not all that was recorded.
  void add(std::string const& file, report_sink const& trace, trace_notes const& reading) {
    files.push_back(file);
    tree.add(trace.spans);
    for (std::string const& note : reading) warnings.push_back({file, note});
    for (std::string const& note : trace.spans.notes()) remarks.push_back({file, note});

    std::vector<open_row> still_open;
    add_open_rows(still_open, trace.spans);
    for (open_row& row : still_open) open.push_back({file, std::move(row)});

    time_extent extent;
    for (span_record const& span : trace.spans.spans()) extent.cover(span.start_ns, span.end_ns);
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

  void add_run(span_table const& spans) {
    span_groups run;
    run.add(spans);
    runs.add_run(run);
  }
};

}  // namespace tracelet::cli
