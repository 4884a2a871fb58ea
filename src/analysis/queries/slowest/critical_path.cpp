#include "analysis/queries/slowest/critical_path.hpp"

#include "analysis/queries/slowest/helpers.hpp"

namespace tracelet::analysis {
namespace {

/// Parts of parts are followed this deep. It bounds the stack.
constexpr std::size_t most_hops = 64;
/// A thread that waited for a helper goes on within this time, or within a tenth of its wait.
constexpr std::int64_t longest_wake_ns = 200'000;

/// A process that was killed ends its open spans with its own last event. But one that a span of
/// another process was still waiting for, or that is in such a one, has lasted as long as that.
model_span open_as_long_as(trace_model const& model, model_span span, model_span const& outer) {
  if (!model.labels()[span.label].is_unfinished || outer.position == no_parent ||
      !model.labels()[outer.label].is_unfinished)
    return span;
  // One whose end was skipped is unfinished too, but ends before what is around it.
  bool const is_last =
      span.lane != outer.lane || span.end_ns == model.at(outer.lane, outer.position).end_ns;
  if (is_last) span.end_ns = std::max(span.end_ns, outer.end_ns);
  return span;
}

/// Gives `visit` the spans of `window`'s lane that lie in its time and within its position.
/// `visit_gap` gets each stretch of their self times, with its span's path.
void walk_nested(call_context const& context, path_numbers& paths, model_span const& window,
                 std::uint32_t path, step_visitor const& visit,
                 std::invocable<std::uint32_t, std::int64_t, std::int64_t> auto visit_gap) {
  struct open_span {
    std::uint32_t position, path;
    std::int64_t end_ns;
  };
  trace_model const& model = *context.model;
  std::vector<open_span> open = {{window.position, path, window.end_ns}};
  std::int64_t now_ns = window.start_ns;
  auto const advance = [&](std::int64_t to_ns) {
    if (to_ns > now_ns) visit_gap(open.back().path, std::exchange(now_ns, to_ns), to_ns);
  };
  auto const leave_until = [&](std::uint32_t parent, std::int64_t time_ns) {
    for (; open.size() > 1 && open.back().position != parent; open.pop_back())
      advance(std::min(open.back().end_ns, time_ns));
  };
  auto const enter = [&](model_span const& whole) {
    if (!context.tree.has(whole)) return;
    model_span const span =
        clipped(open_as_long_as(model, whole, window), window.start_ns, window.end_ns);
    std::uint32_t parent = context.tree.parent_position(span);
    // A span whose begin was the last event has no time, and so lies in no other.
    for (std::size_t at = 0; whole.duration_ns() < span.duration_ns() && at < open.size(); ++at) {
      if (open[at].end_ns == window.end_ns) parent = open[at].position;
    }
    leave_until(parent, span.start_ns);
    if (open.back().position != parent) return;
    advance(span.start_ns);
    std::uint32_t const own = paths.child(open.back().path, model.labels(), span.label);
    open.push_back({span.position, own, span.end_ns});
    visit({own, span, true});
  };
  std::uint32_t at = window.position + 1;
  if (window.position == no_parent ||
      model.at(window.lane, window.position).start_ns != window.start_ns) {
    for (model_span const& span :
         context.tree.chain(context.tree.open_at(window.lane, window.start_ns)))
      enter(span);
    at = model.lanes().position_after(window.lane, window.start_ns);
  }
  for (std::uint32_t const end = model.lanes().positions(window.lane).second; at != end; ++at) {
    model_span const span = model.at(window.lane, at);
    if (span.start_ns >= window.end_ns) break;
    enter(span);
  }
  leave_until(window.position, window.end_ns);
  advance(window.end_ns);
}

class call_walker {
 public:
  call_walker(call_context const& context, path_numbers& paths, step_visitor const& visit)
      : context_(&context), model_(context.model), paths_(&paths), visit_(&visit) {}

  // NOLINTBEGIN(misc-no-recursion): `most_hops` bounds it.
  void walk(model_span const& span, std::uint32_t path) {
    (*visit_)({path, span, false});
    bool const may_hop = wholes_.size() < most_hops;
    std::vector<model_span> helpers = may_hop ? helpers_of(span) : std::vector<model_span>();
    wholes_.push_back(span.position);
    std::erase_if(helpers, [&](model_span const& helper) {
      return !context_->tree.has(helper) || std::ranges::count(wholes_, helper.position) != 0;
    });
    for (model_span& helper : helpers) helper = open_as_long_as(*model_, helper, span);
    helper_list const list(std::move(helpers), span.end_ns);
    if (may_hop && context_->is_async(span)) {
      walk_async(span, path, list);
    } else {
      walk_thread(span, path, list);
    }
    wholes_.pop_back();
  }

  std::vector<path_leg> legs;

 private:
  /// For an async span, those nested in it are helpers like any other: one may run beside them.
  std::vector<model_span> helpers_of(model_span const& span) const {
    std::vector<model_span> all;
    bool const is_async = context_->is_async(span);
    if (is_async || model_->has_parts()) {
      add_parts(*model_, span, all);
      for (std::uint32_t at = span.position + 1, end = position_behind(*model_, span); at != end;
           ++at) {
        model_span const inner = model_->at(span.lane, at);
        if (!is_async) {
          if (!model_->parts_of(inner).empty()) add_parts(*model_, inner, all);
        } else if (context_->tree.parent_position(inner) == span.position) {
          all.push_back(inner);
        }
      }
    }
    if (wholes_.empty()) add_flow_targets(*model_, span, all);
    if (!is_async) std::erase_if(all, [&](model_span const& s) { return s.lane == span.lane; });
    return all;
  }

  void walk_async(model_span const& span, std::uint32_t path, helper_list const& helpers) {
    std::int64_t now_ns = span.start_ns;
    bool follows_thread = false;
    for (model_span const& helper : helpers.critical(span.start_ns, span.end_ns)) {
      bool const is_on_thread = !context_->is_async(helper);
      if (is_on_thread) hand_over_leaf(helper);
      if (helper.start_ns > now_ns) {
        model_span const gap = clipped(span, now_ns, helper.start_ns);
        bool const is_idle = is_on_thread && now_ns >= context_->known_from_ns;
        if (is_idle) (*visit_)({paths_->child(path, waiting_name), gap, false});
        add_leg(gap, is_on_thread || follows_thread ? &helper : nullptr, is_idle);
      }
      walk_helper(helper, path);
      now_ns = helper.end_ns;
      follows_thread = is_on_thread;
    }
    if (now_ns < span.end_ns) add_leg(clipped(span, now_ns, span.end_ns));
  }

  void walk_thread(model_span const& span, std::uint32_t path, helper_list const& helpers) {
    std::int64_t now_ns = span.start_ns;
    auto const visit_gap = [&](std::uint32_t around, std::int64_t from_ns, std::int64_t to_ns) {
      if (helpers.empty() || !is_wait(clipped(span, from_ns, to_ns), helpers)) return;
      for (model_span const& helper : helpers.critical(from_ns, to_ns)) {
        if (now_ns < from_ns) add_leg(clipped(span, std::exchange(now_ns, from_ns), from_ns));
        if (now_ns < helper.start_ns) {
          add_leg(clipped(span, now_ns, helper.start_ns),
                  context_->is_async(helper) ? nullptr : &helper);
        }
        if (!context_->is_async(helper)) hand_over_leaf(helper);
        walk_helper(helper, around);
        now_ns = helper.end_ns;
      }
    };
    walk_nested(*context_, *paths_, span, path, *visit_, visit_gap);
    if (now_ns < span.end_ns) add_leg(clipped(span, now_ns, span.end_ns));
  }

  void walk_helper(model_span const& helper, std::uint32_t around) {
    walk(helper, paths_->child(around, model_->labels(), helper.label));
  }
  // NOLINTEND(misc-no-recursion)

  /// A thread has waited for its helpers if it went on as one ended, and did not run meanwhile.
  bool is_wait(model_span const& gap, helper_list const& helpers) const {
    model_span const* const last = helpers.last_by(gap.end_ns);
    if (last == nullptr || last->end_ns <= gap.start_ns ||
        gap.end_ns - last->end_ns > std::max(longest_wake_ns, gap.duration_ns() / 10))
      return false;
    time_account const spent = context_->causes.account(stretch_of(*model_, gap));
    return 2 * std::max(spent.cpu_ns, spent.sampled_ns) < spent.time_ns;
  }

  void add_leg(model_span const& span, model_span const* next = nullptr, bool is_idle = false) {
    legs.push_back({.time = stretch_of(*model_, span), .is_idle = is_idle});
    if (next != nullptr) hand_over(legs.back(), *next);
  }

  /// An async span with nothing in it, such as "queued", may be the wait for the next thread.
  void hand_over_leaf(model_span const& next) {
    if (legs.empty()) return;
    path_leg& last = legs[legs.size() - (legs.size() > 1 && legs.back().taker ? 2 : 1)];
    if (last.time.place != span_place::thread && last.time.place != span_place::device &&
        !last.taker)
      hand_over(last, next);
  }

  void hand_over(path_leg& leg, model_span const& next) const {
    leg.taker = model_->lanes().lane_of_thread(model_->labels()[next.label].thread);
    leg.taken_ns = next.start_ns;
  }

  call_context const* context_;
  trace_model const* model_;
  path_numbers* paths_;
  step_visitor const* visit_;
  std::vector<std::uint32_t> wholes_;  // of the span that is being walked, against circles
};

}  // namespace

std::vector<path_leg> walk_call(call_context const& context, path_numbers& paths,
                                model_span const& call, step_visitor const& visit) {
  call_walker walker(context, paths, visit);
  walker.walk(call, 0);
  return std::move(walker.legs);
}

void walk_lane(call_context const& context, path_numbers& paths, std::uint32_t lane,
               std::int64_t from_ns, std::int64_t to_ns, step_visitor const& visit) {
  model_span const window{{from_ns, to_ns, 0, lane, no_parent}, 0, span_columns::no_row};
  walk_nested(context, paths, window, 0, visit, [](std::uint32_t, std::int64_t, std::int64_t) {});
}

}  // namespace tracelet::analysis
