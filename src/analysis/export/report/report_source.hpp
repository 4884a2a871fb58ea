#pragma once

#include "analysis/export/report/open_stacks.hpp"
#include "analysis/export/report/report_thinning.hpp"
#include "analysis/queries/diff/diff_side.hpp"
#include "analysis/queries/sampled_tree.hpp"
#include "analysis/queries/selected_trace.hpp"
#include "analysis/queries/slowest/slow_calls.hpp"
#include "analysis/queries/summary_rows.hpp"

namespace tracelet::analysis {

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
  /// `how` with all else that `add` needs.
  static run_reading reading(run_reading how) {
    // Only then are the rows the names, and their calls those that `slowest` would look at.
    bool const explains =
        how.selection.by == group_by::name && how.selection.then_by.empty() && !how.device_time;
    how.needs = explains ? needs_to_explain(most_calls) : model_needs{.samples = true};
    how.needs.counters = true;
    return how;
  }

  void add(selected_trace& trace, run_reading const& how) {
    std::string const file = files.emplace_back(input_name(trace.input.files().name()));
    // This comes first, since it needs for a while the memory that the groups then keep.
    if (how.needs.longest_calls != 0) {
      for (auto const& [row, calls] :
           find_slow_calls(trace.input, trace.model, how.selection, most_names, most_calls))
        slowest[row].add(calls, most_calls);
    }
    groups.add(trace.rows);
    add_with_samples(tree, trace.rows);
    if (how.for_comparison) runs.add_run(trace.rows);
    // A note of the reader is a warning: the trace is not all that was recorded.
    for (std::string const& note : trace.input.notes()) warnings.push_back({file, note});
    for (std::string const& note : trace.remarks) remarks.push_back({file, note});
    for (open_stack& stack : open_stacks(trace.spans)) open.push_back({file, std::move(stack)});
    add_counters(file, trace.spans);
  }

  std::vector<std::string> files;
  diff_side runs;
  span_groups groups;
  call_tree tree;
  std::vector<about_file<counter_chart>> counters;
  std::vector<about_file<std::string>> warnings, remarks;
  std::vector<about_file<open_stack>> open;
  slow_calls_by_row slowest;
  std::int64_t longest_ns = 0;  // of the traces

 private:
  static constexpr std::size_t most_names = 50, most_calls = 3;

  void add_counters(std::string const& file, selection const& spans) {
    std::int64_t const origin_ns = spans.model().outline().origin_ns();
    time_extent extent;
    spans.for_each([&](selected_span const& span) {
      extent.cover(span.start_ns - origin_ns, span.end_ns - origin_ns);
    });
    std::size_t const first = counters.size();
    for_each_counter(
        spans, [&](counter_row const& totals, std::span<counter_sample const> samples) {
          extent.cover(samples.front().time_ns - origin_ns, samples.back().time_ns - origin_ns);
          counters.push_back({file, {totals, thin_samples(samples, counter_chart::slices), {}}});
          for (counter_sample& point : counters.back().what.points) point.time_ns -= origin_ns;
        });
    for (about_file<counter_chart>& chart : std::span(counters).subspan(first))
      chart.what.extent = extent;
    longest_ns = std::max(longest_ns, extent.to_ns - extent.from_ns);
  }
};

}  // namespace tracelet::analysis
