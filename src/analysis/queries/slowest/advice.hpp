#pragma once

#include "analysis/model/trace_model.hpp"
#include "analysis/queries/slowest/cause.hpp"

namespace tracelet::analysis {

/// For spans of this origin that have no usage.
constexpr std::string_view advice_for(span_origin origin) noexcept {
  switch (origin) {
    case span_origin::cpp:
      return "To learn a cause that is unknown, give the span the argument tracelet::usage(), or "
             "run the program under `tracelet record --sample`.";
    case span_origin::c:
      return "To learn a cause that is unknown, call tracelet_usage_begin and tracelet_usage_end "
             "in the span, or run the program under `tracelet record --sample`.";
    case span_origin::python:
      return "To learn a cause that is unknown, give the span the argument usage=True, or run the "
             "program under `tracelet record --sample`.";
    case span_origin::tracelet:
      return "To learn a cause that is unknown, run the program under `tracelet record --sample`.";
    case span_origin::pytorch_profiler:
      return "PyTorch's profiler does not record why a thread was slow. To learn that, run the "
             "program under `tracelet record --operators --sample`.";
    case span_origin::other: break;
  }
  return "The tool that wrote this trace does not record enough to tell why a thread was slow.";
}

/// How to get the evidence that a finding lacked. Empty if it lacked none, or none is to be had.
inline std::string_view advice_on(diagnosis const& found, std::span<time_contrast const> chain,
                                  trace_model const& model, std::uint32_t label) {
  time_account const& slow = chain[found.link].slow;
  bool const has_usage = found.from == cause_basis::usage;
  if (found.what != cause::unknown || chain.back().more(&time_account::time_ns) <= 0 ||
      model.labels()[label].place != span_place::thread || slow.watched_ns != 0 ||
      model.labels()[label].is_unfinished || (has_usage && slow.untimed_ns == 0))
    return {};
  event const call = model.labels().example(label);
  span_origin const origin =
      origin_of({call, model.threads().process_name(call.pid)}, model.info());
  // A hook's operators and a lock's waits take no arguments from the program.
  bool const could_ask = !has_usage && model.labels()[label].role == span_role::work;
  return advice_for(could_ask ? origin : std::max(origin, span_origin::tracelet));
}

}  // namespace tracelet::analysis
