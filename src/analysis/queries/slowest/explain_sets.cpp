#include "analysis/queries/slowest/explain_sets.hpp"

#include "analysis/queries/slowest/tail.hpp"
#include "analysis/queries/slowest/way.hpp"

namespace tracelet::analysis {

std::vector<slow_calls> explain_sets(trace_input& input, call_context const& context,
                                     std::vector<call_set*> const& sets,
                                     slow_search const& search) {
  trace_model const& model = *context.model;
  call_explainer const explainer(context);
  std::deque<slow_calls> of_groups;  // two for each set
  std::vector<slow_row*> rows;
  auto const set_arguments = [&](std::size_t row, field_list args) {
    rows[row]->args = json_object(readable_arguments(args, search.text));
  };
  argument_finder missing(model, set_arguments);
  std::map<std::pair<std::uint32_t, call_rank>, std::size_t> seen;
  auto const explain = [&](call_group const& group) {
    slow_calls& own = of_groups.emplace_back(slow_calls{group.count, {}});
    own.typical = nanoseconds(group.median_ns);
    own.slow_above = nanoseconds(group.slow_above_ns);
    if (group.slowest.empty() && group.tail.empty()) return;
    call_judge judge(context, group.typical, group.median_ns);
    own.tail = roll_up(model, judge, explainer, group.tail);
    own.slowest.reserve(group.slowest.size());  // `rows` points into it
    for (model_span const& call : group.slowest) {
      call_verdict const verdict = judge.judge(call);
      slow_call& found = own.slowest.emplace_back(explainer.explain(verdict, judge.paths()));
      if (search.with_ways) found.way = way_of(context, verdict.walked, judge.paths());
      found.is_in_tail = search.with_tail && call.duration_ns() > group.slow_above_ns;
      found.row.command = cut_command(input.files(), call.start_ns, call.end_ns);
      rows.push_back(&found.row);
      call_rank const rank = rank_in(model, call);
      auto const args = model.longest().arguments(call.label, rank, seen[{call.label, rank}]++);
      set_arguments(rows.size() - 1, args.value_or(field_list()));
      if (!args) missing.want(call, rows.size() - 1);
    }
  };
  for (call_set const* set : sets) {
    explain(set->outermost);
    explain(set->nested);
  }
  missing.read(input);
  std::vector<slow_calls> found(sets.size());
  for (std::size_t at = 0; at < of_groups.size(); ++at)
    found[at / 2].add(of_groups[at], search.most);
  return found;
}

}  // namespace tracelet::analysis
