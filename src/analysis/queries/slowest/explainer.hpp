#pragma once

#include "analysis/queries/slowest/advice.hpp"
#include "analysis/queries/slowest/elsewhere.hpp"
#include "analysis/queries/slowest/slow_calls.hpp"

namespace tracelet::analysis {

/// Compares slow calls with typical ones, path by path.
class call_explainer {
 public:
  explicit call_explainer(call_context const& context)
      : context_(&context), holders_(*context.model) {}

  /// Without their arguments and commands.
  std::vector<slow_call> explain(std::span<model_span const> slow,
                                 std::span<model_span const> typical,
                                 std::int64_t typical_ns) const {
    path_numbers paths;
    std::vector<path_tree> usual;
    for (model_span const& call : typical) usual.emplace_back(*context_, paths, call);
    std::vector<slow_call> found;
    for (model_span const& call : slow) found.push_back(explain(call, usual, typical_ns, paths));
    return found;
  }

 private:
  static double median_at(std::vector<path_tree> const& calls, std::uint32_t path,
                          double time_account::*figure) {
    std::vector<double> all;
    all.reserve(calls.size());
    for (path_tree const& tree : calls) all.push_back(tree.at(path).spent.*figure);
    auto const middle = all.begin() + std::ssize(all) / 2;
    std::nth_element(all.begin(), middle, all.end());
    return *middle;
  }

  /// Each figure's median by itself.
  static time_account median_at(std::vector<path_tree> const& calls, std::uint32_t path) {
    time_account typical;
    for (auto const figure : account_figures) typical.*figure = median_at(calls, path, figure);
    return typical;
  }

  slow_call explain(model_span const& call, std::vector<path_tree> const& typical,
                    std::int64_t typical_ns, path_numbers& paths) const {
    trace_model const& model = *context_->model;
    path_tree const tree(*context_, paths, call);
    auto const excess_ns = static_cast<double>(call.duration_ns() - typical_ns);
    auto const excess_at = [&](std::uint32_t path) {
      double const time_ns = tree.at(path).spent.time_ns;
      return time_ns > excess_ns / 2 ? time_ns - median_at(typical, path, &time_account::time_ns)
                                     : 0;
    };
    std::uint32_t const where = excess_ns > 0 ? tree.deepest(paths, excess_ns / 2, excess_at) : 0;

    std::vector<std::uint32_t> links;
    std::vector<time_contrast> chain;
    for (std::uint32_t path = where; path != no_parent; path = paths.parent(path)) {
      links.push_back(path);
      chain.push_back({tree.at(path).spent, median_at(typical, path)});
    }
    diagnosis const found = diagnose(chain);

    std::string const name(model.labels().name(call.label));
    auto const name_at = [&](std::uint32_t path) {
      return path != 0 ? std::string(paths.name(path)) : name;
    };
    std::string why = evidence_text(found, chain), elsewhere;
    if (found.from != cause_basis::none) why.insert(0, name_at(links[found.link]) + ": ");
    if (found.what == cause::lock) {
      elsewhere =
          holders_text(*context_, holders_,
                       waits_in(path_tree::spans_at(*context_, paths, call, links[found.link])));
    } else if (chain[0].slow.watched_ns != 0) {
      why += functions_text(found.what, path_tree::spans_at(*context_, paths, call, where));
    }
    if (elsewhere.empty()) elsewhere = others_text(*context_, tree.at(where).longest);
    return {{name, nanoseconds(call.start_ns), nanoseconds(call.duration_ns()),
             nanoseconds(call.duration_ns() - typical_ns), name_at(where),
             std::string(name_of(found.what)), elsewhere, paths.text(where, name), why,
             model.threads().thread(model.labels()[call.label].thread), "", ""},
            rounded_time(chain[0].slow.time_ns),
            rounded_time(chain[0].typical.time_ns),
            advice_on(found, chain, model, call.label)};
  }

  /// The waits for locks among these spans and within them.
  std::vector<model_span> waits_in(std::span<model_span const> spans) const {
    trace_model const& model = *context_->model;
    std::vector<model_span> waits;
    for (model_span const& span : spans) {
      std::uint32_t const end = model.lanes().position_after(span.lane, span.end_ns - 1);
      for (std::uint32_t at = span.position; at < end; ++at) {
        model_span const inner = model.at(span.lane, at);
        if (model.labels()[inner.label].role == span_role::lock) waits.push_back(inner);
      }
    }
    return waits;
  }

  /// Where perf saw the thread during these spans, to follow the evidence.
  std::string functions_text(cause what, std::span<model_span const> spans) const {
    std::vector<stretch> all;
    for (model_span const& span : spans) all.push_back(stretch_of(*context_->model, span));
    std::string const place = what == cause::blocked ? context_->causes.blocked_at(all)
                              : what == cause::work  ? context_->causes.sampled_in(all)
                                                     : "";
    return place.empty() ? "" : "; in " + place;
  }

  call_context const* context_;
  lock_holders holders_;
};

}  // namespace tracelet::analysis
