#include "analysis/queries/slowest/worst_calls.hpp"

#include "analysis/queries/slowest/explain_sets.hpp"

namespace tracelet::analysis {
namespace {

using named_sets = std::map<worst_calls::key, call_set>;

std::array<call_group*, 2> groups_of(call_set& set) { return {&set.outermost, &set.nested}; }

std::int64_t tail_excess(call_set const& set) {
  std::int64_t sum_ns = set.outermost.tail_excess_ns;
  add_time(sum_ns, set.nested.tail_excess_ns);
  return sum_ns;
}

/// Leaves only the tails to roll up. One shows in another's if its slowest call is part of a slow
/// call there, and that is at least half as heavy.
void keep_heaviest_tails(std::vector<call_set*> sets, call_context const& context) {
  trace_model const& model = *context.model;
  std::vector<call_set const*> set_of(model.labels().size());
  for (call_set const* set : sets) {
    for (std::uint32_t const label : set->labels) set_of[label] = set;
  }
  auto const shows_in_another = [&](call_set const& set) {
    auto const holds_it = [&](model_span const& span) {
      call_set const* const other = set_of[span.label];
      return other != nullptr && other != &set &&
             span.duration_ns() > other->outermost.slow_above_ns &&
             tail_excess(*other) >= tail_excess(set) / 2;
    };
    return context.tree.outward(set.outermost.slowest.front(), [&](model_span const& span) {
      return holds_it(span) || std::ranges::any_of(model.wholes_of(span), [&](std::uint32_t whole) {
               return holds_it(model.at(whole));
             });
    });
  };
  std::stable_sort(sets.begin(), sets.end(),
                   [](call_set* a, call_set* b) { return tail_excess(*a) > tail_excess(*b); });
  std::size_t kept = 0;
  std::int64_t least_ns = 0;  // one that is far lighter than the first is not worth a line
  for (call_set* set : sets) {
    if (kept < worst_calls::most_tails && !set->outermost.tail.empty() &&
        tail_excess(*set) >= least_ns && !shows_in_another(*set)) {
      if (kept++ == 0) least_ns = tail_excess(*set) / 10;
    } else {
      for (call_group* group : groups_of(*set)) group->tail = {};
    }
  }
}

/// Leaves only the calls to explain.
void keep_largest_excess(std::vector<call_set*> const& sets) {
  best_items<std::pair<std::int64_t, std::uint32_t>, std::uint32_t> largest(worst_calls::most);
  auto const for_each_group = [&](auto visit) {
    for (call_set* set : sets) std::ranges::for_each(groups_of(*set), visit);
  };
  for_each_group([&](call_group const* group) {
    for (model_span const& call : group->slowest) {
      if (call.duration_ns() > group->median_ns)
        largest.offer({group->median_ns - call.duration_ns(), call.position},
                      [&] { return call.position; });
    }
  });
  std::vector<std::uint32_t> const positions = largest.sorted();
  std::set<std::uint32_t> const kept(positions.begin(), positions.end());
  for_each_group([&](call_group* group) {
    std::erase_if(group->slowest,
                  [&](model_span const& call) { return !kept.contains(call.position); });
  });
}

worst_calls::name_spread spread_of(call_set& set) {
  worst_calls::name_spread found{set.count};
  for (call_group const* group : groups_of(set)) {
    if (!group->slowest.empty())
      found.excess_ns =
          std::max(found.excess_ns, group->slowest.front().duration_ns() - group->median_ns);
  }
  return found;
}

}  // namespace

worst_calls find_worst_calls(trace_input& input, selection const& spans,
                             call_context const& context, text_arguments text) {
  span_labels const& labels = spans.model().labels();
  named_sets sets = sets_of<worst_calls::key>(spans, [&](std::uint32_t label) {
    return !is_no_work(labels[label])
               ? std::optional(worst_calls::key(spans.name(label), labels[label].place))
               : std::nullopt;
  });
  std::vector<call_set*> chosen;
  for (auto& [name, set] : sets) {
    if (set.count > 1) chosen.push_back(&set);
  }
  slow_search search{
      .glob = "*", .most = worst_calls::most_of_name, .with_tail = true, .text = text};
  choose_calls(spans, chosen, search);

  worst_calls found;
  for (auto& [name, set] : sets) found.names.emplace_hint(found.names.end(), name, spread_of(set));
  keep_heaviest_tails(chosen, context);
  keep_largest_excess(chosen);
  search.most *= 2;  // all that are left, of both groups
  std::vector<slow_calls> explained = explain_sets(input, context, chosen, search);
  for (std::size_t at = 0; at < chosen.size(); ++at) {
    slow_calls& own = explained[at];
    for (slow_call& call : std::exchange(own.slowest, {})) found.calls.push_back(std::move(call));
    if (own.tail.empty()) continue;
    std::uint32_t const label = chosen[at]->labels.front();
    found.tails.push_back(
        {{spans.name(label), labels[label].place}, tail_excess(*chosen[at]), std::move(own)});
  }
  // Of equals, the call around the others says most.
  std::stable_sort(found.calls.begin(), found.calls.end(), [](auto const& a, auto const& b) {
    return std::pair(a.row.excess, a.row.took) > std::pair(b.row.excess, b.row.took);
  });
  return found;
}

}  // namespace tracelet::analysis
