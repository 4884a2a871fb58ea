#pragma once

#include <unordered_map>

#include "analysis/model/nesting.hpp"
#include "analysis/queries/slowest/cause_index.hpp"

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
  time_account spent;
  model_span longest = {};
};

/// All spans of a trace, whatever is selected: any may be the evidence for a cause.
struct call_context {
  explicit call_context(trace_model const& of)
      : model(&of),
        tree(of, [](span_role role) { return role != span_role::repeat; }),
        causes(of) {}

  trace_model const* model;
  span_tree tree;
  cause_index causes;
};

/// Some spans of one lane, by path.
class path_tree {
 public:
  /// A call, and all within it.
  path_tree(call_context const& context, path_numbers& paths, model_span const& call) {
    walk(context, paths, call, [&](std::uint32_t path, model_span const& span) {
      add(path, span, context.causes.account(stretch_of(*context.model, span)));
    });
  }

  /// The parts of a lane's spans that lie in some time. Only their times are added up.
  path_tree(call_context const& context, path_numbers& paths, std::uint32_t lane,
            std::int64_t from_ns, std::int64_t to_ns) {
    std::vector<open_span> open = {{no_parent, 0}};
    auto const enter_part = [&](model_span span) {
      span.start_ns = std::max(span.start_ns, from_ns);
      span.end_ns = std::min(span.end_ns, to_ns);
      if (context.tree.has(span) && enter(context, paths, open, span))
        add(open.back().path, span, {.time_ns = static_cast<double>(span.duration_ns())});
    };
    for (model_span const& span : context.tree.chain(context.tree.open_at(lane, from_ns)))
      enter_part(span);
    span_lanes const& lanes = context.model->lanes();
    for (std::uint32_t at = lanes.position_after(lane, from_ns),
                       end = lanes.position_after(lane, to_ns - 1);
         at < end; ++at)
      enter_part(context.model->at(lane, at));
  }

  /// Those of a call's spans that have this path.
  static std::vector<model_span> spans_at(call_context const& context, path_numbers& paths,
                                          model_span const& call, std::uint32_t wanted) {
    std::vector<model_span> found;
    walk(context, paths, call, [&](std::uint32_t path, model_span const& span) {
      if (path == wanted) found.push_back(span);
    });
    return found;
  }

  /// All zeros if this call has no such path.
  path_figures const& at(std::uint32_t path) const {
    static constexpr path_figures absent;
    auto const found = figures_.find(path);
    return found != figures_.end() ? found->second : absent;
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

  /// Puts a span on top of its parent. False if that is not open.
  static bool enter(call_context const& context, path_numbers& paths, std::vector<open_span>& open,
                    model_span const& span) {
    std::uint32_t const parent = context.tree.parent_position(span);
    while (open.size() > 1 && open.back().position != parent) open.pop_back();
    if (open.back().position != parent) return false;
    open.push_back(
        {span.position, paths.child(open.back().path, context.model->labels().name(span.label))});
    return true;
  }

  static void walk(call_context const& context, path_numbers& paths, model_span const& call,
                   std::invocable<std::uint32_t, model_span const&> auto visit) {
    std::vector<open_span> open = {{call.position, 0}};
    visit(0U, call);
    std::uint32_t const end = context.model->lanes().positions(call.lane).second;
    for (std::uint32_t at = call.position + 1; at != end; ++at) {
      model_span const span = context.model->at(call.lane, at);
      if (!context.tree.has(span)) continue;
      if (!enter(context, paths, open, span)) break;
      visit(open.back().path, span);
    }
  }

  void add(std::uint32_t path, model_span const& span, time_account const& spent) {
    auto const [own, is_first] = figures_.try_emplace(path);
    own->second.spent += spent;
    if (is_first || span.duration_ns() > own->second.longest.duration_ns())
      own->second.longest = span;
  }

  std::unordered_map<std::uint32_t, path_figures> figures_;
};

}  // namespace tracelet::analysis
