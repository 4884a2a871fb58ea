#pragma once

#include "analysis/model/nesting.hpp"
#include "analysis/queries/slowest/time_ranges.hpp"

namespace tracelet::analysis {

/// Tells how long a thread was busy with other things, before it took up some work.
class busy_times {
 public:
  busy_times(trace_model const& model, span_tree const& tree) : model_(&model), tree_(&tree) {}

  /// The spans that are open at `taken_ns` do not count: a thread's main loop idles too.
  double between(std::uint32_t lane, std::int64_t from_ns, std::int64_t to_ns,
                 std::int64_t taken_ns) const {
    double busy_ns = 0;
    for (auto open = tree_->open_at(lane, taken_ns); from_ns < to_ns; open = tree_->parent(*open)) {
      std::int64_t const start_ns = open ? std::clamp(open->start_ns, from_ns, to_ns) : from_ns;
      if (start_ns < to_ns) busy_ns += children_of(lane, open).covered_ns(start_ns, to_ns);
      if (!open) break;
      to_ns = start_ns;
    }
    return busy_ns;
  }

 private:
  /// Without a parent, the lane's outermost spans.
  time_ranges const& children_of(std::uint32_t lane,
                                 std::optional<model_span> const& parent) const {
    std::uint32_t const position = parent ? parent->position : no_parent;
    auto const [found, is_new] = children_.try_emplace({lane, position});
    if (!is_new) return found->second;
    auto [at, end] = model_->lanes().positions(lane);
    if (parent) {
      at = position + 1;
      end = model_->lanes().position_after(lane, parent->end_ns - 1);
    }
    for (; at < end; ++at) {
      model_span const span = model_->at(lane, at);
      if (tree_->has(span) && tree_->parent_position(span) == position)
        found->second.add(span.start_ns, span.end_ns);
    }
    found->second.finish();
    return found->second;
  }

  trace_model const* model_;
  span_tree const* tree_;
  mutable std::map<std::pair<std::uint32_t, std::uint32_t>, time_ranges> children_;
};

}  // namespace tracelet::analysis
