#pragma once

#include "analysis/queries/slowest/elsewhere.hpp"
#include "analysis/queries/slowest/slow_calls.hpp"

namespace tracelet::analysis {

/// Whether a step is a stage of a call's way: a span right inside it, or one that it was handed to.
inline bool is_stage(path_step const& step, model_span const& call, path_numbers const& paths) {
  std::int64_t const longest_seam_ns = std::min<std::int64_t>(call.duration_ns() / 100, 100'000);
  if (step.path == 0 || (step.is_nested && paths.parent(step.path) != 0)) return false;
  // Any two spans in a row have some time between them.
  return paths.name(step.path) != waiting_name || step.span.duration_ns() >= longest_seam_ns;
}

inline constexpr std::size_t most_stages = 100;

/// A call's stages from start to end. Of very many, the short ones between two long ones become one
/// row.
inline std::vector<way_row> way_of(call_context const& context, walked_call const& walked,
                                   path_numbers const& paths) {
  auto const for_each_stage = [&](auto visit) {
    std::size_t number = 0;
    walked.for_each_step([&](path_step const& step) {
      if (is_stage(step, walked.call(), paths)) visit(step, number++);
    });
  };
  using rank = std::pair<std::int64_t, std::size_t>;
  best_items<rank, std::size_t> longest(most_stages);
  for_each_stage([&](path_step const& step, std::size_t number) {
    longest.offer({-step.span.duration_ns(), number}, [=] { return number; });
  });
  std::vector<std::size_t> const shown = longest.sorted();

  trace_model const& model = *context.model;
  std::vector<way_row> rows;
  std::size_t hidden = 0;
  for_each_stage([&](path_step const& step, std::size_t number) {
    model_span const& span = step.span;
    nanoseconds const after(span.start_ns - walked.call().start_ns), took(span.duration_ns());
    if (std::ranges::count(shown, number) == 0) {
      if (hidden++ == 0) rows.push_back({"", after, {}, "", ""});
      rows.back().step = fmt::format("({} more)", hidden);
      rows.back().took = std::max(rows.back().took, after + took - rows.back().after);
      return;
    }
    hidden = 0;
    rows.push_back({paths.text(step.path), after, took, "", ""});
    if (context.is_async(span)) {
      rows.back().meanwhile = taker_text(context, walked, {&span, 1});
    } else {
      rows.back().thread = model.threads().thread(model.labels()[span.label].thread);
    }
  });
  return rows;
}

}  // namespace tracelet::analysis
