#pragma once

#include "analysis/export/report/open_stacks.hpp"
#include "analysis/export/report/report_json.hpp"
#include "analysis/queries/call_tree.hpp"
#include "analysis/queries/diff/diff_side.hpp"
#include "analysis/queries/gpu/gpu_tables.hpp"
#include "analysis/queries/selected_trace.hpp"
#include "analysis/queries/slowest/worst_calls.hpp"

namespace tracelet::analysis {

/// Something that a report says about one of its files.
template <class What>
struct about_file {
  std::string file;
  What what;
};

/// A slow call of one of a report's runs.
struct report_call {
  slow_call call;
  worst_calls::key row;     // of the table
  std::size_t run, number;  // the second is among that run's
  /// A call with a larger excess has the same guilty span.
  bool is_repeat;
};

struct run_timeline {
  std::size_t run;
  std::string file;
  page_value data;
};

/// All that a report may show of any number of traces.
struct report_source {
  static constexpr std::size_t most_timelines = 8, timeline_bytes = 4'600'000;

  /// Only what the runs that others are compared with need.
  static report_source of_base(std::vector<run_files> const& runs, run_reading const& how,
                               listener& out);
  static report_source of(std::vector<run_files> const& runs, run_reading how, text_arguments text,
                          listener& out);

  std::vector<std::string> files;
  diff_side runs;
  span_groups groups;
  call_tree tree;
  std::vector<about_file<std::string>> warnings, remarks;
  std::vector<about_file<open_stack>> open;
  std::int64_t longest_ns = 0;  // of the traces
  bool is_device_time = false;  // in the groups and the tree
  text_arguments text = text_arguments::hidden;

  gpu_tables gpu;
  /// These two have the largest excess first.
  std::vector<report_call> calls;
  std::vector<about_file<worst_calls::name_tail>> tails;
  /// The most of each in any one run. Empty unless the rows are names.
  std::map<worst_calls::key, worst_calls::name_spread> spreads;
  /// The files and lines of each row's spans. Empty unless the rows are names.
  std::map<std::string, std::set<std::string>, std::less<>> sites;
  /// Of the runs with the largest excess, in their order.
  std::vector<run_timeline> timelines;
};

}  // namespace tracelet::analysis
