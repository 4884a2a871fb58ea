#pragma once

#include "analysis/queries/slowest/advice.hpp"
#include "analysis/queries/slowest/call_judge.hpp"
#include "analysis/queries/slowest/elsewhere.hpp"
#include "analysis/queries/slowest/slow_calls.hpp"

namespace tracelet::analysis {

/// Puts verdicts into words.
class call_explainer {
 public:
  explicit call_explainer(call_context const& context)
      : context_(&context), holders_(*context.model) {}

  /// Without the call's arguments, command and way.
  slow_call explain(call_verdict const& verdict, path_numbers const& paths) const {
    trace_model const& model = *context_->model;
    model_span const& call = verdict.walked.call();
    diagnosis const& found = verdict.found;
    std::string const name(model.labels().name(call.label));
    auto const name_at = [&](std::uint32_t path) {
      return path != 0 ? std::string(paths.name(path)) : name;
    };
    std::string why = evidence_text(found, verdict.chain);
    if (found.from != cause_basis::none) why.insert(0, name_at(verdict.links[found.link]) + ": ");
    if (found.what == cause::unknown && call.start_ns < whole_from_ns(model.info()))
      why += "; some events of that time were overwritten";
    if (auto const [place, percent] = sampled_place_of(verdict); !place.empty())
      why += fmt::format("; in {} ({})", place, readable_text(percentage{percent}));
    std::vector<model_span> const spans = verdict.walked.spans_at(verdict.where());
    model_span const& longest = *std::ranges::max_element(spans, {}, &model_span::duration_ns);
    std::string elsewhere = culprits_text(verdict, longest);
    if (elsewhere.empty()) elsewhere = others_text(*context_, longest);
    return {{name, nanoseconds(call.start_ns), nanoseconds(call.duration_ns()),
             nanoseconds(verdict.excess_ns), name_at(verdict.where()),
             std::string(name_of(found.what)), elsewhere, paths.text(verdict.where(), name), why,
             model.threads().thread(model.labels()[call.label].thread), "", ""},
            rounded_time(verdict.chain[0].slow.time_ns),
            rounded_time(verdict.chain[0].typical.time_ns),
            advice_on(found, verdict.chain, model, longest.label)};
  }

  /// Where perf saw the thread, if it blocked or worked.
  sampled_place sampled_place_of(call_verdict const& verdict) const {
    cause const what = verdict.found.what;
    if (verdict.chain[0].slow.watched_ns == 0 || (what != cause::blocked && what != cause::work))
      return {};
    std::vector<stretch> all;
    for (model_span const& span : verdict.walked.spans_at(verdict.where()))
      verdict.walked.for_each_leg(span, [&](path_leg const& leg) { all.push_back(leg.time); });
    return what == cause::blocked ? context_->causes.blocked_at(all)
                                  : context_->causes.sampled_in(all);
  }

 private:
  /// The threads that the call waited for, if it did.
  std::string culprits_text(call_verdict const& verdict, model_span const& longest) const {
    walked_call const& walked = verdict.walked;
    if (verdict.found.what == cause::unknown) return taker_text(*context_, walked, {&longest, 1});
    std::vector<model_span> const spans = walked.spans_at(verdict.links[verdict.found.link]);
    if (verdict.found.what == cause::waiting) return taker_text(*context_, walked, spans);
    if (verdict.found.what != cause::lock) return "";
    std::vector<model_span> waits;
    walked.for_each_step([&](path_step const& step) {
      auto const around =
          std::ranges::upper_bound(spans, step.span.start_ns, {}, &model_span::end_ns);
      if (context_->model->labels()[step.span.label].role == span_role::lock &&
          around != spans.end() && around->start_ns <= step.span.start_ns)
        waits.push_back(step.span);
    });
    return holders_text(*context_, holders_, waits);
  }

  call_context const* context_;
  lock_holders holders_;
};

}  // namespace tracelet::analysis
