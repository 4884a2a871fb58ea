#pragma once

#include <unordered_map>

#include "analysis/export/report/report_thinning.hpp"
#include "analysis/queries/call_tree.hpp"

namespace tracelet::analysis {

/// The time during which just these names were open: `name`, and those of the set `parent`.
struct name_set {
  std::string_view name;
  std::int64_t parent;  // an earlier set, or -1
  span_place place;
  std::int64_t self_ns = 0;
};

/// All that a search needs to know. It is far smaller than a call tree with recursion, or with
/// names in many orders.
inline std::vector<name_set> name_sets(call_tree const& tree) {
  struct step {
    std::uint32_t name;
    std::uint64_t hash;
    std::int64_t set;
  };
  std::vector<name_set> sets;
  std::unordered_map<std::uint64_t, std::int64_t> by_hash;
  string_pool names;
  std::vector<std::uint32_t> times_open;
  std::vector<step> path;
  for (std::size_t const number : tree.depth_first()) {
    call_node const& node = tree[number];
    for (; path.size() > node.depth; path.pop_back()) --times_open[path.back().name];
    step next = path.empty() ? step{0, 0, -1} : path.back();
    next.name = names.number(node.name, static_cast<std::uint64_t>(node.place));
    times_open.resize(names.size());
    if (times_open[next.name]++ == 0) {
      next.hash += fingerprint(next.name, "any order");
      auto const [known, is_new] = by_hash.try_emplace(next.hash, std::ssize(sets));
      if (is_new) sets.push_back({node.name, next.set, node.place});
      next.set = known->second;
    }
    add_time(sets[static_cast<std::size_t>(next.set)].self_ns, node.self_ns);
    path.push_back(next);
  }
  return sets;
}

/// The `most` that matter most. The time of the others goes to the nearest set that they extend.
inline std::vector<name_set> heaviest_sets(std::vector<name_set> const& sets, std::size_t most) {
  std::vector<std::int64_t> widths(sets.size()), place_of(sets.size(), -1);
  auto const parent_of = [&](std::size_t at) { return static_cast<std::size_t>(sets[at].parent); };
  for (std::size_t at = sets.size(); at-- > 0;) {
    add_time(widths[at], sets[at].self_ns);
    if (sets[at].parent >= 0) add_time(widths[parent_of(at)], widths[at]);
  }
  std::vector<name_set> kept;
  for (std::size_t const at :
       heaviest(sets.size(), most, [&](std::size_t of) { return widths[of]; })) {
    place_of[at] = std::ssize(kept);
    kept.push_back({sets[at].name, sets[at].parent >= 0 ? place_of[parent_of(at)] : -1,
                    sets[at].place, widths[at]});
    if (kept.back().parent >= 0)
      kept[static_cast<std::size_t>(kept.back().parent)].self_ns -= widths[at];
  }
  return kept;
}

}  // namespace tracelet::analysis
