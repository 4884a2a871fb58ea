#pragma once

#include "analysis/queries/slowest/elsewhere.hpp"
#include "analysis/queries/slowest/slow_calls.hpp"

namespace tracelet::analysis {

/// A call's way from start to end: the spans right inside it, and those that it was handed to. Of
/// very many, the short ones between two long ones become one row.
inline std::vector<way_row> way_of(call_context const& context, walked_call const& walked,
                                   path_numbers const& paths) {
  constexpr std::size_t most = 100;
  std::int64_t const longest_seam_ns =
      std::min<std::int64_t>(walked.call().duration_ns() / 100, 100'000);
  auto const for_each_stage = [&](auto visit) {
    std::size_t number = 0;
    walked.for_each_step([&](path_step const& step) {
      // Any two spans in a row have some time between them.
      bool const is_seam =
          paths.name(step.path) == waiting_name && step.span.duration_ns() < longest_seam_ns;
      if (step.path != 0 && !is_seam && (!step.is_nested || paths.parent(step.path) == 0))
        visit(step, number++);
    });
  };
  using rank = std::pair<std::int64_t, std::size_t>;
  best_items<rank, std::size_t> longest(most);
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
