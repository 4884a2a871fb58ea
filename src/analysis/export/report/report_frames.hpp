#pragma once

#include <unordered_map>

#include "analysis/export/report/report_thinning.hpp"
#include "analysis/queries/call_tree.hpp"

namespace tracelet::analysis {

/// One box of a flame graph.
struct flame_frame {
  call_node const* node;  // null if it stands for all of its parent's children that were left out
  std::int64_t parent;    // an earlier frame, or -1
  span_place place;
  std::uint64_t calls = 0;
  /// Its self time and that of all below it. Unlike a node's total, this always has room for the
  /// children, even if they overlap or the node's own calls were skipped.
  std::int64_t width_ns = 0;
  std::uint64_t merged = 0;  // how many children it stands for
};

struct flame_graph {
  std::vector<flame_frame> frames;
  std::uint64_t too_deep = 0, too_narrow = 0;  // nodes without a frame of their own
};

/// The `most` widest nodes of the first `levels` levels. The others are merged, so no time is lost.
inline flame_graph make_flame_graph(call_tree const& tree, std::size_t most, std::size_t levels) {
  flame_graph graph;
  std::size_t unused = 0;
  std::vector<std::int64_t> widths(tree.size());
  for (std::size_t at = tree.size(); at-- > 0;) {
    add_time(widths[at], tree[at].self_ns);
    if (tree[at].parent != no_parent) add_time(widths[tree[at].parent], widths[at]);
    if (!tree[at].is_used) ++unused;
    if (tree[at].is_used && tree[at].depth >= levels) ++graph.too_deep;
  }

  // A parent is no narrower than its child and has a lower number, so it is always taken first.
  std::unordered_map<std::size_t, std::int64_t> frame_of = {{no_parent, -1}};
  auto const weight = [&](std::size_t at) {
    return tree[at].is_used && tree[at].depth < levels ? widths[at] : -1;
  };
  most = std::min<std::size_t>(most, tree.size() - unused - graph.too_deep);
  for (std::size_t const at : heaviest(tree.size(), most, weight)) {
    call_node const& node = tree[at];
    frame_of[at] = std::ssize(graph.frames);
    graph.frames.push_back({&node, frame_of.at(node.parent), node.place, node.calls, widths[at]});
  }
  graph.too_narrow = tree.size() - unused - graph.too_deep - most;

  keyed_list<flame_frame> rests;
  for (std::size_t at = 0; at < tree.size(); ++at) {
    call_node const& node = tree[at];
    auto const parent = frame_of.find(node.parent);
    if (parent == frame_of.end() || frame_of.contains(at) || !node.is_used) continue;
    auto const make = [&] { return flame_frame{nullptr, parent->second, node.place}; };
    flame_frame& rest =
        rests[rests.number(make, parent->second, static_cast<std::uint8_t>(node.place))];
    rest.calls += node.calls;
    add_time(rest.width_ns, widths[at]);
    ++rest.merged;
  }
  graph.frames.insert(graph.frames.end(), rests.begin(), rests.end());
  return graph;
}

}  // namespace tracelet::analysis
