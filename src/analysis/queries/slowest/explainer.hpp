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
    if (model.labels()[longest.label].is_unfinished) why += "; it had not ended";
    std::vector<model_span> const waits = lock_waits(verdict);
    std::string elsewhere =
        waits.empty() ? taker_of(verdict, longest) : holders_text(*context_, holders_, waits);
    if (elsewhere.empty()) elsewhere = others_during(longest);
    return {{name, nanoseconds(call.start_ns), nanoseconds(call.duration_ns()),
             nanoseconds(verdict.excess_ns), name_at(verdict.where()),
             std::string(name_of(found.what)), elsewhere, paths.text(verdict.where(), name), why,
             model.threads().thread(model.labels()[call.label].thread), "", "",
             model.place_of(call.label), model.place_of(longest.label)},
            rounded_time(verdict.chain[0].slow.time_ns),
            rounded_time(verdict.chain[0].typical.time_ns),
            advice_on(found, verdict.chain, model, longest.label),
            {call, longest, held_locks(waits)}};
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
  /// The thread that the call waited for, if it did.
  std::string taker_of(call_verdict const& verdict, model_span const& longest) const {
    walked_call const& walked = verdict.walked;
    if (verdict.found.what == cause::unknown) return taker_text(*context_, walked, {&longest, 1});
    if (verdict.found.what != cause::waiting) return "";
    return taker_text(*context_, walked, walked.spans_at(verdict.links[verdict.found.link]));
  }

  /// It walks all threads, and a stall is often explained for each of the names around it.
  std::string const& others_during(model_span const& span) const {
    auto const [known, is_new] = others_.try_emplace({span.lane, span.start_ns, span.end_ns});
    if (is_new) known->second = others_text(*context_, span);
    return known->second;
  }

  /// Empty unless a lock is the cause.
  std::vector<model_span> lock_waits(call_verdict const& verdict) const {
    if (verdict.found.what != cause::lock) return {};
    std::vector<model_span> const spans =
        verdict.walked.spans_at(verdict.links[verdict.found.link]);
    std::vector<model_span> waits;
    verdict.walked.for_each_step([&](path_step const& step) {
      auto const around =
          std::ranges::upper_bound(spans, step.span.start_ns, {}, &model_span::end_ns);
      if (context_->model->labels()[step.span.label].role == span_role::lock &&
          around != spans.end() && around->start_ns <= step.span.start_ns)
        waits.push_back(step.span);
    });
    return waits;
  }

  /// The longest parts of the waits whose holders are known.
  std::vector<call_moment::held_lock> held_locks(std::span<model_span const> waits) const {
    constexpr std::size_t most = 16;
    best_items<std::pair<std::int64_t, std::uint32_t>, call_moment::held_lock> longest(most);
    for (model_span const& wait : waits) {
      std::uint32_t const process = pid_of(context_->model->labels()[wait.label].thread);
      for (held_part const& part : holders_.parts_of(wait)) {
        for (std::uint32_t const holder : std::set{part.first, part.last}) {
          if (holder == 0) continue;
          longest.offer({part.from_ns - part.to_ns, holder}, [&] {
            return call_moment::held_lock{thread_key(process, holder), {part.from_ns, part.to_ns}};
          });
        }
      }
    }
    return longest.sorted();
  }

  call_context const* context_;
  lock_holders holders_;
  mutable std::map<std::tuple<std::uint32_t, std::int64_t, std::int64_t>, std::string> others_;
};

}  // namespace tracelet::analysis
