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
    std::span<std::string_view const> shared = table.stack_of(*stacks.begin()->second[0]).functions;
    std::int64_t count = 0;
    for (auto const& [number, same] : stacks) {
      auto const& functions = table.stack_of(*same[0]).functions;
      shared = {
          shared.begin(),
          std::mismatch(shared.begin(), shared.end(), functions.begin(), functions.end()).first};
      count += std::ssize(same);
    }
    std::int64_t const most_ns = tree[node].self_ns / std::max<std::int64_t>(count, 1);
    for (auto const& [number, same] : stacks) {
      sample_table::stack const& stack = table.stack_of(*same[0]);
      tree.add_functions(node,
                         std::span(stack.functions).subspan(shared.empty() ? 0 : shared.size() - 1),
                         same.size(), std::ssize(same) * std::min(stack.period_ns, most_ns));
    }
  }
}

}  // namespace tracelet::analysis
