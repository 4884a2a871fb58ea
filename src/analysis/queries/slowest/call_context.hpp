#pragma once

#include "analysis/import/trace_losses.hpp"
#include "analysis/queries/slowest/busy_times.hpp"
#include "analysis/queries/slowest/cause_index.hpp"

namespace tracelet::analysis {

/// All spans of a trace, whatever is selected: any may be the evidence for a cause.
struct call_context {
  explicit call_context(trace_model const& of)
      : model(&of),
        tree(of, [](span_role role) { return role != span_role::repeat; }),
        causes(of),
        busy(of, tree) {
    of.lanes().for_each(
        [&](lane_span const& span) { known_from_ns = std::min(known_from_ns, span.end_ns); });
    known_from_ns = std::max(known_from_ns, whole_from_ns(of.info()));
  }
  call_context(call_context const&) = delete;
  call_context& operator=(call_context const&) = delete;

  bool is_async(model_span const& span) const { return span.lane >= model->lanes().thread_count(); }

  trace_model const* model;
  span_tree tree;
  cause_index causes;
  busy_times busy;
  /// Spans that ended before this may have been overwritten, or cut away.
  std::int64_t known_from_ns = INT64_MAX;
};

}  // namespace tracelet::analysis
