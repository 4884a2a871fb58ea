#pragma once

#include "analysis/queries/slowest/call_context.hpp"
#include "analysis/queries/slowest/path_numbers.hpp"

// A call's critical path: at each moment, the one chain of spans that held it up.
namespace tracelet::analysis {

/// Stands in a path where a request had no span but its own, until a thread took it up.
inline constexpr std::string_view waiting_name = "(waiting)";

/// A span, cut to the time in which it is on the critical path.
struct path_step {
  std::uint32_t path;
  model_span span;
  bool is_nested;  // in the step before it on one thread, as opposed to handed on
};

using step_visitor = std::function<void(path_step const&)>;

/// A stretch that a call spent in one place. Its legs follow each other, and fill its time.
struct path_leg {
  stretch time;
  /// The lane of the thread that took the call up after this, and when.
  std::optional<std::uint32_t> taker = {};
  std::int64_t taken_ns = 0;
  bool is_idle = false;  // no span can have worked on the call
};

/// Gives `visit` the steps in nesting order.
std::vector<path_leg> walk_call(call_context const& context, path_numbers& paths,
                                model_span const& call, step_visitor const& visit);

/// The same for all that one lane did in some time, with no span for the path 0.
void walk_lane(call_context const& context, path_numbers& paths, std::uint32_t lane,
               std::int64_t from_ns, std::int64_t to_ns, step_visitor const& visit);

}  // namespace tracelet::analysis
