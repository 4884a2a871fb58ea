#pragma once

#include "analysis/export/report/report_json.hpp"
#include "analysis/model/grouping.hpp"
#include "analysis/queries/gpu/device_work.hpp"
#include "analysis/queries/slowest/call_context.hpp"
#include "analysis/queries/slowest/slow_calls.hpp"

namespace tracelet::analysis {

/// One trace, and what the queries have found in it.
struct timeline_source {
  trace_input* input;
  grouping* rows;  // with whole edges
  call_context const* context;
  device_work const* work;
  std::span<slow_call const> calls;  // the most wanted first
  time_range extent;
  text_arguments text;
};

/// The data of a timeline, in `bytes` and at most a twentieth more. The page's schema.d.ts
/// describes it.
page_value make_timeline(timeline_source const& source, std::size_t bytes);

}  // namespace tracelet::analysis
