#pragma once

#include <unordered_map>

#include "analysis/model/nesting.hpp"

namespace tracelet::analysis {

/// Numbers the chains of names below a call, alike for all calls. 0 is the call itself.
class path_numbers {
 public:
  path_numbers() { child(no_parent, ""); }

  std::uint32_t child(std::uint32_t parent, std::string_view name) {
    std::uint32_t const path = names_.number(name, parent);
    if (path == parents_.size()) parents_.push_back(parent);
    return path;
  }

  std::uint32_t parent(std::uint32_t path) const { return parents_[path]; }
  std::string_view name(std::uint32_t path) const { return names_[path]; }

  /// Such as "layer > matmul", or with a `root` "token > layer > matmul". Only the innermost are
  /// given.
  std::string text(std::uint32_t path, std::string const& root = {}) const {
    constexpr int most = 12;
    std::string all;
    for (int count = 0; path != 0 && count < most; path = parent(path), ++count)
      all = fmt::format("{}{}{}", name(path), count != 0 ? " > " : "", all);
    std::string const start = path != 0 ? "..." : root;
    return start.empty() || all.empty() ? start + all : fmt::format("{} > {}", start, all);
  }

 private:
  string_pool names_;
  std::vector<std::uint32_t> parents_;
};

/// The spans of one path in one call, added up.
struct path_figures {
  void add(model_span const& span, thread_usage const& more) {
    bool const is_first = calls++ == 0;
    time_ns += static_cast<double>(span.duration_ns());
    usage = {usage.cpu_ns + more.cpu_ns,
             usage.faults + more.faults,
             usage.waits + more.waits,
             usage.preemptions + more.preemptions,
             0,
             (is_first || usage.has_time) && more.has_time,
             (is_first || usage.has_counts) && more.has_counts};
    if (is_first || span.duration_ns() > longest.duration_ns()) longest = span;
  }

  double calls = 0, time_ns = 0;
  thread_usage usage;
  // These four include what is below.
  double tracer_ns = 0, lock_ns = 0, blocked_ns = 0, preempted_ns = 0;
  model_span longest = {};
  std::optional<model_span> longest_wait;  // for a lock, here or below
};

/// All spans of a trace, whatever is selected: any may be the evidence for a cause.
struct call_context {
  explicit call_context(trace_model const& of)
      : model(&of), tree(of, [](span_role role) { return role != span_role::repeat; }) {
    if (of.lanes().is_plainly_nested()) return;
    of.for_each([&](model_span const& span) {
      span_labels::entry const& label = of.labels()[span.label];
      if (is_off_cpu(label.role)) off_cpu[label.thread].push_back(span);
    });
    for (auto& [thread, gaps] : off_cpu)
      std::sort(gaps.begin(), gaps.end(), [](auto& a, auto& b) { return a.end_ns < b.end_ns; });
  }

  trace_model const* model;
  span_tree tree;
  std::map<std::uint64_t, std::vector<model_span>> off_cpu;  // by thread
};

/// Some spans of one lane, by path.
class path_tree {
 public:
  /// A call, and all within it.
  path_tree(call_context const& context, path_numbers& paths, model_span const& call)
      : context_(&context), open_{{call.position, 0}} {
    span_labels::entry const& label = context.model->labels()[call.label];
    if (auto const own = context.off_cpu.find(label.thread);
        own != context.off_cpu.end() && label.place != span_place::async)
      gaps_ = own->second;
    add(0, call, paths);
    std::uint32_t const end = context.model->lanes().positions(call.lane).second;
    for (std::uint32_t at = call.position + 1; at != end; ++at) {
      if (!enter(context.model->at(call.lane, at), paths)) break;
    }
  }

  /// The parts of a lane's spans that lie in the time of a span on another.
  path_tree(call_context const& context, path_numbers& paths, std::uint32_t lane,
            model_span const& during)
      : context_(&context), open_{{no_parent, 0}} {
    auto const enter_part = [&](model_span span) {
      span.start_ns = std::max(span.start_ns, during.start_ns);
      span.end_ns = std::min(span.end_ns, during.end_ns);
      enter(span, paths);
    };
    for (model_span const& span : context.tree.chain(context.tree.open_at(lane, during.start_ns)))
      enter_part(span);
    span_lanes const& lanes = context.model->lanes();
    for (std::uint32_t at = lanes.position_after(lane, during.start_ns),
                       end = lanes.position_after(lane, during.end_ns - 1);
         at < end; ++at)
      enter_part(context.model->at(lane, at));
  }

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
      if (path == 0 || amount <= least) continue;
      auto& best = best_child[paths.parent(path)];
      best = std::max(best, std::pair(amount, path));
    }
    std::uint32_t path = 0;
    while (best_child.contains(path)) path = best_child[path].second;
    return path;
  }

 private:
  struct open_span {
    std::uint32_t position, path;
  };

  /// False if its parent is not in this tree.
  bool enter(model_span const& span, path_numbers& paths) {
    if (!context_->tree.has(span)) return true;
    std::uint32_t const parent = context_->tree.parent_position(span);
    while (open_.size() > 1 && open_.back().position != parent) open_.pop_back();
    if (open_.back().position != parent) return false;
    std::uint32_t const path =
        paths.child(open_.back().path, context_->model->labels().name(span.label));
    open_.push_back({span.position, path});
    add(path, span, paths);
    return true;
  }

  void add(std::uint32_t path, model_span const& span, path_numbers const& paths) {
    span_labels const& labels = context_->model->labels();
    path_figures& own = figures_[path];
    own.add(span, context_->model->columns().usage(span.row));
    auto gap = std::partition_point(gaps_.begin(), gaps_.end(),
                                    [&](auto const& s) { return s.end_ns <= span.start_ns; });
    for (; gap != gaps_.end() && gap->start_ns < span.end_ns; ++gap) {
      (labels[gap->label].role == span_role::preempted ? own.preempted_ns : own.blocked_ns) +=
          static_cast<double>(std::min(gap->end_ns, span.end_ns) -
                              std::max(gap->start_ns, span.start_ns));
    }
    span_role const role = labels[span.label].role;
    if (role != span_role::tracer && role != span_role::lock) return;
    for (; path != no_parent; path = paths.parent(path)) {
      path_figures& above = figures_[path];
      (role == span_role::lock ? above.lock_ns : above.tracer_ns) +=
          static_cast<double>(span.duration_ns());
      if (role == span_role::lock &&
          (!above.longest_wait || span.duration_ns() > above.longest_wait->duration_ns()))
        above.longest_wait = span;
    }
  }

  call_context const* context_;
  std::span<model_span const> gaps_;
  std::vector<open_span> open_;
  std::unordered_map<std::uint32_t, path_figures> figures_;
};

}  // namespace tracelet::analysis
