#pragma once

#include "analysis/queries/call_tree.hpp"
#include "analysis/queries/sample_rows.hpp"

namespace tracelet::analysis {

/// Adds a trace to the tree, and below each span the functions that ran in its self time.
inline void add_with_samples(call_tree& tree, grouping& rows) {
  trace_model const& model = rows.spans().model();
  sample_table const& table = model.samples();
  std::vector<sample_table::sample> const& samples = table.samples();
  std::vector<std::uint32_t> nodes(samples.size(), sample_table::no_owner);
  tree.add(rows, [&](selected_span const& span, std::uint32_t node) {
    assign_samples(model, span, node, nodes);
  });
  std::map<std::uint32_t, std::map<std::uint32_t, std::vector<sample_table::sample const*>>>
      by_node;  // and by stack
  for (std::size_t at = 0; at < samples.size(); ++at) {
    if (nodes[at] != sample_table::no_owner)
      by_node[nodes[at]][samples[at].stack].push_back(&samples[at]);
  }
  for (auto const& [node, stacks] : by_node) {
    // The functions that all share led to the span, and only the last of them is shown.
    std::optional<std::span<std::string_view const>> shared;
    std::int64_t count = 0;
    for (auto const& [number, same] : stacks) {
      sample_table::stack const& stack = table.stack_of(*same[0]);
      count += std::ssize(same);
      if (stack.is_cut()) continue;
      std::span<std::string_view const> const so_far = shared.value_or(stack.functions);
      shared.emplace(so_far.begin(), std::mismatch(so_far.begin(), so_far.end(),
                                                   stack.functions.begin(), stack.functions.end())
                                         .first);
    }
    std::int64_t const most_ns = tree[node].self_ns / std::max<std::int64_t>(count, 1);
    for (auto const& [number, same] : stacks) {
      sample_table::stack const& stack = table.stack_of(*same[0]);
      std::size_t const hidden = stack.is_cut() || shared->empty() ? 0 : shared->size() - 1;
      tree.add_functions(node, std::span(stack.functions).subspan(hidden), same.size(),
                         std::ssize(same) * std::min(stack.period_ns, most_ns));
    }
  }
}

}  // namespace tracelet::analysis
