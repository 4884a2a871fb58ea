#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <tracelet/analysis/trace_summary.hpp>
#include <tracelet/stats/totals_table.hpp>
#include <vector>

#include "common/call_tree.hpp"
#include "table/table.hpp"

namespace tracelet::cli {

struct summary_row {
  BOOST_HANA_DEFINE_STRUCT(summary_row, (std::string, name), (std::uint64_t, calls),
                           (nanoseconds, total), (nanoseconds, self),
                           (std::optional<percentage>, self_percent), (nanoseconds, min),
                           (nanoseconds, mean), (nanoseconds, p50), (nanoseconds, p90),
                           (nanoseconds, p99), (nanoseconds, max), (mark, async),
                           (mark, too_short));
};

struct tree_row {
  BOOST_HANA_DEFINE_STRUCT(tree_row, (std::string, name), (std::uint64_t, depth),
                           (std::uint64_t, calls), (nanoseconds, total),
                           (std::optional<percentage>, total_percent), (nanoseconds, self),
                           (mark, async));
};

/// Async time passes beside the threads' time, and so is no share of it.
inline std::optional<percentage> thread_share(std::int64_t part_ns, std::int64_t whole_ns,
                                              bool async) {
  return async ? std::nullopt : std::optional(share_of(part_ns, whole_ns));
}

/// Largest self time first.
inline std::vector<summary_row> summary_rows(trace_summary const& summary) {
  std::vector<span_totals> const& totals = summary.rows();
  double const grain_ns = groups_of(summary).grain_ns();
  std::int64_t const whole_ns = thread_time_ns(totals);
  std::vector<summary_row> rows;
  rows.reserve(totals.size());
  for (span_totals const& t : totals) {
    rows.push_back({std::string(t.name), t.calls, nanoseconds(t.total_ns), nanoseconds(t.self_ns),
                    thread_share(t.self_ns, whole_ns, t.async), nanoseconds(t.min_ns),
                    nanoseconds(t.mean_ns), nanoseconds(t.p50_ns), nanoseconds(t.p90_ns),
                    nanoseconds(t.p99_ns), nanoseconds(t.max_ns), mark{t.async},
                    mark{too_short(t, grain_ns)}});
  }
  return rows;
}

/// In the order of the nodes' numbers. With `indent`, names show their depth.
inline std::vector<tree_row> tree_rows(call_tree const& tree, bool indent) {
  constexpr std::uint32_t deepest_indent = 100;  // or the text would grow as the depth squared
  std::int64_t whole_ns = 0;
  for (std::size_t at = 0; at < tree.size(); ++at) {
    if (!tree[at].async) add_time(whole_ns, tree[at].self_ns);
  }
  std::vector<tree_row> rows;
  for (std::size_t at = 0; at < tree.size(); ++at) {
    call_node const& node = tree[at];
    std::string const margin(indent ? 2 * std::min(node.depth, deepest_indent) : 0, ' ');
    rows.push_back({join({margin, node.name}), node.depth, node.calls, nanoseconds(node.total_ns),
                    thread_share(node.total_ns, whole_ns, node.async), nanoseconds(node.self_ns),
                    mark{node.async}});
  }
  return rows;
}

}  // namespace tracelet::cli
