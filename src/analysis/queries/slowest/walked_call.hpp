#pragma once

#include "analysis/queries/slowest/path_times.hpp"

namespace tracelet::analysis {

/// One call along its critical path. A call may hold millions of spans, so it keeps none, and walks
/// again for a question about them.
class walked_call {
 public:
  walked_call(call_context const& context, path_numbers& paths, model_span const& call)
      : context_(&context), paths_(&paths), call_(call) {
    legs_ = walk_call(context, paths, call, [&](path_step const& step) { times_.add(step); });
  }

  model_span const& call() const noexcept { return call_; }
  path_times const& times() const noexcept { return times_; }

  void for_each_step(step_visitor const& visit) const {
    walk_call(*context_, *paths_, call_, visit);
  }

  std::vector<model_span> spans_at(std::uint32_t path) const {
    std::vector<model_span> found;
    for_each_step([&](path_step const& step) {
      if (step.path == path) found.push_back(step.span);
    });
    return found;
  }

  /// How the time of each of these paths was spent. They are in descending order.
  std::vector<time_account> accounts(std::span<std::uint32_t const> paths) const {
    std::vector<time_account> found(paths.size());
    for_each_step([&](path_step const& step) {
      auto const path = std::ranges::lower_bound(paths, step.path, std::greater());
      if (path == paths.end() || *path != step.path) return;
      for_each_leg(step.span, [&](path_leg const& leg) {
        found[static_cast<std::size_t>(path - paths.begin())] += account(leg);
      });
    });
    return found;
  }

  /// Each is cut to the span's time.
  void for_each_leg(model_span const& span, std::invocable<path_leg const&> auto visit) const {
    auto leg = std::ranges::partition_point(
        legs_, [&](path_leg const& each) { return each.time.to_ns <= span.start_ns; });
    for (; leg != legs_.end() && leg->time.from_ns < span.end_ns; ++leg) {
      path_leg part = *leg;
      part.time.from_ns = std::max(part.time.from_ns, span.start_ns);
      part.time.to_ns = std::min(part.time.to_ns, span.end_ns);
      visit(part);
    }
  }

  /// A span may do work that the trace does not show. So it is only sure to have waited while the
  /// thread that took it up was busy.
  time_account account(path_leg const& leg) const {
    time_account spent = context_->causes.account(leg.time);
    if (!leg.taker) return spent;
    spent.waiting_ns = spent.time_ns - std::max(spent.cpu_ns, spent.sampled_ns);
    if (!leg.is_idle) {
      spent.waiting_ns = std::min(
          spent.waiting_ns,
          context_->busy.between(*leg.taker, leg.time.from_ns, leg.time.to_ns, leg.taken_ns));
    }
    return spent;
  }

 private:
  call_context const* context_;
  path_numbers* paths_;
  model_span call_;
  path_times times_;
  std::vector<path_leg> legs_;
};

}  // namespace tracelet::analysis
