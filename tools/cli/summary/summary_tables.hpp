#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <tracelet/analysis/spans/span_groups.hpp>
#include <vector>

#include "common/call_tree.hpp"
#include "table/table.hpp"

namespace tracelet::cli {

struct summary_row {
  BOOST_HANA_DEFINE_STRUCT(summary_row, (std::string, name), (std::uint64_t, calls),
                           (nanoseconds, total), (nanoseconds, self),
                           (std::optional<percentage>, self_percent), (nanoseconds, min),
                           (nanoseconds, mean), (nanoseconds, p50), (nanoseconds, p90),
                           (nanoseconds, p99), (nanoseconds, max), (mark, async), (mark, too_short),
                           (mark, device));
};

struct tree_row {
  BOOST_HANA_DEFINE_STRUCT(tree_row, (std::string, name), (std::uint64_t, depth),
                           (std::uint64_t, calls), (nanoseconds, total),
                           (std::optional<percentage>, total_percent), (nanoseconds, self),
                           (mark, async), (mark, device));
};

inline std::optional<percentage> share_in(span_place place, std::int64_t part_ns,
                                          place_times const& wholes) {
  return place_times::has_shares(place) ? std::optional(share_of(part_ns, wholes[place]))
                                        : std::nullopt;
}

inline summary_row make_summary_row(span_group const& group, place_times const& wholes,
                                    double grain_ns) {
  span_totals const t = group.totals();
  return {std::string(t.name),
          t.calls,
          nanoseconds(t.total_ns),
          nanoseconds(t.self_ns),
          share_in(group.place, t.self_ns, wholes),
          nanoseconds(t.min_ns),
          nanoseconds(t.mean_ns),
          nanoseconds(t.p50_ns),
          nanoseconds(t.p90_ns),
          nanoseconds(t.p99_ns),
          nanoseconds(t.max_ns),
          mark{t.async},
          mark{too_short(t, grain_ns)},
          mark{t.device}};
}

/// In the order of the nodes' numbers. With `indent`, names show their depth.
inline std::vector<tree_row> tree_rows(call_tree const& tree, bool indent) {
  constexpr std::uint32_t deepest_indent = 100;  // or the text would grow as the depth squared
  place_times wholes;
  for (std::size_t at = 0; at < tree.size(); ++at) wholes.add(tree[at].place, tree[at].self_ns);
  std::vector<tree_row> rows;
  for (std::size_t at = 0; at < tree.size(); ++at) {
    call_node const& node = tree[at];
    std::string const margin(indent ? 2 * std::min(node.depth, deepest_indent) : 0, ' ');
    rows.push_back({join({margin, node.name}), node.depth, node.calls, nanoseconds(node.total_ns),
                    share_in(node.place, node.total_ns, wholes), nanoseconds(node.self_ns),
                    mark{node.place == span_place::async}, mark{node.place == span_place::device}});
  }
  return rows;
}

}  // namespace tracelet::cli
