#pragma once

#include <cstdlib>
#include <sstream>
#include <string>

#include "analysis/base/event_spool.hpp"
#include "analysis/export/trace/chrome_writer.hpp"
#include "analysis/export/trace/sorted_perfetto_writer.hpp"
#include "analysis/queries/call_tree.hpp"
#include "analysis/queries/gpu/gpu_tables.hpp"
#include "analysis/queries/operator_tables.hpp"
#include "analysis/queries/span_groups.hpp"
#include "outcome.hpp"

namespace tracelet::analysis {

inline void require(bool condition) {
  if (!condition) std::abort();
}

inline void read_text(std::string const& text, event_sink& sink, read_options const& options = {}) {
  std::istringstream in(text);
  read_trace(in, "input", sink, options);
}

inline void check_statistics(spooled_trace& trace, summary_options const& options) {
  trace_model model({.options = options});
  trace.replay(model);
  selection const spans(model, options);
  grouping rows(spans);
  span_groups groups;
  groups.add(rows);
  for (span_group const& group : groups) {
    span_totals const row = group.totals();
    require(0 <= row.self_ns && row.self_ns <= row.total_ns && 0 <= row.min_ns);
  }
  call_tree tree;
  tree.add(rows);
  require(tree.depth_first().size() <= tree.size());
}

/// Any bytes are refused with a `trace_error`, or else read, summarized and converted. Returns
/// whether they were read, and aborts if a result is impossible.
inline bool try_any_input(std::string const& text) {
  // Leaving out arguments changes nothing else.
  require(outcome_of(text, {}, "op_name") ==
          outcome_of(text, {.needed_args = {{"op_name"}}}, "op_name"));
  spooled_trace trace;
  try {
    read_text(text, trace);
  } catch (trace_error const&) {
    return false;
  }
  check_statistics(trace, {});
  check_statistics(trace, {group_by::argument, "op_name", {}, {1000, 50'000}, 1, true});
  check_statistics(
      trace,
      {.by = group_by::step, .then_by = {{group_by::thread}}, .names = {"*a*"}, .skip_steps = 1});
  trace_model model(device_work::needs({}));
  trace.replay(model);
  operator_spans const operators(model, {}, 0);
  operator_tables(operators).top_nodes(false, 0);
  gpu_tables().add(operators.devices(), "", false);

  // Whatever is read can be written, and read again.
  string_sink json;
  scratch memory;
  chrome_writer writer(json, memory);
  trace.replay(writer);
  trace_outline again;
  read_text(json.text, again);
  string_sink protobuf;
  sorted_perfetto_writer sorted(protobuf, memory);
  trace.replay(sorted);
  return true;
}

}  // namespace tracelet::analysis
