#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <tracelet/analysis/spans/nesting.hpp>
#include <vector>

#include "slowest/call_gatherer.hpp"

namespace tracelet::cli {

/// Numbers the chains of names below a call, alike for all calls. 0 is the call itself.
class path_numbers {
 public:
  struct path {
    std::string name;
    std::uint32_t parent;
  };

  path_numbers() { child(no_parent, ""); }

  std::uint32_t child(std::uint32_t parent, std::string const& name) {
    return paths_.number([&] { return path{name, parent}; }, parent, name);
  }

  path const& operator[](std::uint32_t number) const { return paths_[number]; }

  /// Such as "layer > matmul", or with a `root` "token > layer > matmul". Only the innermost are
  /// given.
  std::string text(std::uint32_t number, std::string const& root = {}) const {
    constexpr int most = 12;
    std::string all;
    for (int count = 0; number != 0 && count < most; number = paths_[number].parent, ++count)
      all = join({paths_[number].name, count != 0 ? " > " : "", all});
    std::string const start = number != 0 ? "..." : root;
    return start.empty() || all.empty() ? start + all : join({start, " > ", all});
  }

 private:
  keyed_list<path> paths_;
};

/// The spans of one path in one call, added up.
struct path_figures {
  void add(nearby_span const& span) {
    bool const is_first = calls++ == 0;
    time_ns += static_cast<double>(span.end_ns - span.start_ns);
    usage = {usage.cpu_ns + span.usage.cpu_ns,
             usage.faults + span.usage.faults,
             usage.waits + span.usage.waits,
             usage.preemptions + span.usage.preemptions,
             (is_first || usage.has_time) && span.usage.has_time,
             (is_first || usage.has_counts) && span.usage.has_counts};
    if (is_first || span.end_ns - span.start_ns > longest->end_ns - longest->start_ns)
      longest = &span;
  }

  double calls = 0, time_ns = 0;
  thread_usage usage;
  // These four include what is below.
  double tracer_ns = 0, lock_ns = 0, blocked_ns = 0, preempted_ns = 0;
  nearby_span const* longest = nullptr;
  nearby_span const* longest_wait = nullptr;  // for a lock, here or below
};

/// Some spans of one lane, by path.
class path_tree {
 public:
  /// `root` holds them all.
  path_tree(nearby_span root, std::vector<nearby_span> spans, std::vector<nearby_span> off_cpu,
            path_numbers& paths)
      : spans_(std::move(spans)) {
    auto const order = [](nearby_span const& s) { return s.is_announced ? ~s.arrival : s.arrival; };
    std::sort(spans_.begin(), spans_.end(),
              [&](auto const& a, auto const& b) { return order(a) < order(b); });
    spans_.push_back(std::move(root));
    std::sort(off_cpu.begin(), off_cpu.end(),
              [](auto const& a, auto const& b) { return a.end_ns < b.end_ns; });
    add(0, spans_.back(), off_cpu, paths);
    span_lanes lanes;
    for (std::uint32_t at = 0; at + 1 < spans_.size(); ++at) {
      lanes.write({.kind = event_kind::span,
                   .time_ns = spans_[at].start_ns,
                   .duration_ns = spans_[at].end_ns - spans_[at].start_ns},
                  at);
    }
    lanes.finish();
    auto const enter = [&](lane_span const& span, std::uint32_t parent) {
      std::uint32_t const path =
          paths.child(parent != no_parent ? parent : 0, spans_[span.tag].name);
      add(path, spans_[span.tag], off_cpu, paths);
      return path;
    };
    nest(lanes, enter, [](std::uint32_t /*path*/, std::int64_t /*self_ns*/) {});
  }

  path_tree(path_tree const&) = delete;
  path_tree& operator=(path_tree const&) = delete;

  /// All zeros if this call has no such path.
  path_figures at(std::uint32_t path) const {
    auto const found = figures_.find(path);
    return found != figures_.end() ? found->second : path_figures();
  }

  /// The deepest path that, with each above it, has more than `least` of some measure.
  std::uint32_t deepest(path_numbers const& paths, double least,
                        std::invocable<std::uint32_t> auto measure) const {
    std::map<std::uint32_t, std::pair<double, std::uint32_t>> best_child;
    for (auto const& [path, figures] : figures_) {
      double const amount = path != 0 ? measure(path) : 0;
      if (path != 0 && amount > least)
        best_child[paths[path].parent] =
            std::max(best_child[paths[path].parent], std::pair(amount, path));
    }
    std::uint32_t path = 0;
    while (best_child.contains(path)) path = best_child[path].second;
    return path;
  }

 private:
  void add(std::uint32_t path, nearby_span const& span, std::vector<nearby_span> const& off_cpu,
           path_numbers const& paths) {
    path_figures& own = figures_[path];
    own.add(span);
    auto gap = std::partition_point(off_cpu.begin(), off_cpu.end(),
                                    [&](auto const& s) { return s.end_ns <= span.start_ns; });
    for (; gap != off_cpu.end() && gap->start_ns < span.end_ns; ++gap) {
      (gap->name == preempted_name ? own.preempted_ns : own.blocked_ns) += static_cast<double>(
          std::min(gap->end_ns, span.end_ns) - std::max(gap->start_ns, span.start_ns));
    }
    for (std::uint32_t at = path; span.is_tracer && at != no_parent; at = paths[at].parent)
      figures_[at].tracer_ns += static_cast<double>(span.end_ns - span.start_ns);
    for (; span.is_lock && path != no_parent; path = paths[path].parent) {
      path_figures& above = figures_[path];
      above.lock_ns += static_cast<double>(span.end_ns - span.start_ns);
      nearby_span const*& wait = above.longest_wait;
      if (wait == nullptr || span.end_ns - span.start_ns > wait->end_ns - wait->start_ns)
        wait = &span;
    }
  }

  std::vector<nearby_span> spans_;
  std::map<std::uint32_t, path_figures> figures_;
};

}  // namespace tracelet::cli
