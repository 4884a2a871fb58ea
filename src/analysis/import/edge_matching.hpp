#pragma once

#include <numeric>
#include <unordered_map>

#include "analysis/base/library.hpp"

namespace tracelet::analysis {

/// A begin or an end on one track.
struct edge {
  std::int64_t time_ns;
  std::uint32_t name;  // 0 if it has none
  bool begins;
};

/// A view of a track's edges in the file's order. They are many, and so are not copied.
template <class T>
concept edge_track = requires(T const& track, std::size_t at) {
  at < track.size();
  edge(track[at]);
};

/// Pairs the begins and ends of one track, in whatever order the file has them. An end closes the
/// innermost open span of its name, or the innermost of all if it has no name.
///
/// The file's order is believed if it is by time or gives a proper nesting, because only it can
/// tell apart edges with equal times. Otherwise the edges are sorted.
template <edge_track Track>
class edge_matcher {
 public:
  static constexpr std::uint32_t none = UINT32_MAX;

  /// With `trusts_ties`, edges of one time keep the file's order whatever comes of it, as in
  /// Perfetto.
  explicit edge_matcher(bool trusts_ties = false) noexcept : trusts_ties_(trusts_ties) {}

  /// For each edge the index of its partner, or `none`. Valid until the next call.
  std::span<std::uint32_t const> match(Track edges) {
    edges_ = edges;
    restart();
    bool complete = true, by_time = true;
    for (std::uint32_t at = 0; at < edges.size(); ++at) {
      complete = take(at) && complete;
      by_time = by_time && (at == 0 || edges[at - 1].time_ns <= edges[at].time_ns);
    }
    bool const believed = trusts_ties_ ? by_time
                          : by_time    ? complete || !open_at_a_tie()
                                       : complete && nests();
    if (!believed) match_sorted();
    return partners_;
  }

 private:
  void restart() {
    partners_.assign(edges_.size(), none);
    open_by_name_ = decltype(open_by_name_)();  // clear() would walk the largest track's buckets
    open_.clear();
  }

  /// False for an end that closes nothing.
  bool take(std::uint32_t at) {
    edge const e = edges_[at];
    if (e.begins) {
      open_.push_back(at);
      open_by_name_[e.name].push_back(at);
      return true;
    }
    std::vector<std::uint32_t>& candidates = e.name == 0 ? open_ : open_by_name_[e.name];
    // A begin is in two lists, and leaves each when it is next met there.
    while (!candidates.empty() && partners_[candidates.back()] != none) candidates.pop_back();
    if (candidates.empty() || edges_[candidates.back()].time_ns > e.time_ns) return false;
    partners_[at] = candidates.back();
    partners_[candidates.back()] = at;
    return true;
  }

  bool nests() const {
    std::vector<std::pair<std::int64_t, std::int64_t>> spans;  // start, and end negated
    for (std::uint32_t at = 0; at < edges_.size(); ++at) {
      if (!edges_[at].begins) continue;
      spans.emplace_back(edges_[at].time_ns,
                         partners_[at] == none ? -INT64_MAX : -edges_[partners_[at]].time_ns);
    }
    std::sort(spans.begin(), spans.end());
    std::vector<std::int64_t> ends;
    for (auto const& [start, negated_end] : spans) {
      while (!ends.empty() && ends.back() <= start) ends.pop_back();
      if (!ends.empty() && ends.back() < -negated_end) return false;
      ends.push_back(-negated_end);
    }
    return true;
  }

  /// Whether an unmatched begin has the time of the edge before it, which may be its own end.
  bool open_at_a_tie() const {
    for (std::uint32_t at = 1; at < edges_.size(); ++at) {
      bool const open = edges_[at].begins && partners_[at] == none;
      if (open && edges_[at - 1].time_ns == edges_[at].time_ns) return true;
    }
    return false;
  }

  // At one time, ends go first. Those that close nothing try again after the begins.
  void match_sorted() {
    restart();
    std::vector<std::uint32_t> order(edges_.size());
    std::iota(order.begin(), order.end(), 0U);
    std::stable_sort(order.begin(), order.end(), [this](std::uint32_t a, std::uint32_t b) {
      return std::pair(edges_[a].time_ns, !trusts_ties_ && edges_[a].begins) <
             std::pair(edges_[b].time_ns, !trusts_ties_ && edges_[b].begins);
    });
    std::vector<std::uint32_t> waiting;
    for (std::size_t i = 0; i < order.size(); ++i) {
      if (!take(order[i]) && !trusts_ties_) waiting.push_back(order[i]);
      if (i + 1 < order.size() && edges_[order[i + 1]].time_ns == edges_[order[i]].time_ns) {
        continue;
      }
      for (std::uint32_t const at : waiting) take(at);
      waiting.clear();
    }
  }

  bool trusts_ties_;
  Track edges_ = {};
  std::vector<std::uint32_t> partners_, open_;
  std::unordered_map<std::uint32_t, std::vector<std::uint32_t>> open_by_name_;
};

}  // namespace tracelet::analysis
