#pragma once

#include "analysis/queries/slowest/cause.hpp"
#include "analysis/queries/slowest/slow_calls.hpp"

namespace tracelet::analysis {

/// Compares slow calls with typical ones, path by path.
class call_explainer {
 public:
  explicit call_explainer(trace_model const& model) : context_(model) {}

  /// Without their arguments and commands.
  std::vector<slow_call> explain(std::span<model_span const> slow,
                                 std::span<model_span const> typical,
                                 std::int64_t typical_ns) const {
    path_numbers paths;
    std::vector<path_tree> usual;
    for (model_span const& call : typical) usual.emplace_back(context_, paths, call);
    std::vector<slow_call> found;
    for (model_span const& call : slow) found.push_back(explain(call, usual, typical_ns, paths));
    return found;
  }

 private:
  /// Each figure's median by itself.
  static path_figures median_at(std::vector<path_tree> const& calls, std::uint32_t path) {
    std::vector<path_figures> all;
    all.reserve(calls.size());
    for (path_tree const& tree : calls) all.push_back(tree.at(path));
    auto const median = [&](auto figure) {
      auto const middle = all.begin() + std::ssize(all) / 2;
      std::nth_element(all.begin(), middle, all.end(),
                       [&](auto const& a, auto const& b) { return figure(a) < figure(b); });
      return figure(*middle);
    };
    path_figures typical;
    for (auto const member :
         {&path_figures::calls, &path_figures::time_ns, &path_figures::tracer_ns,
          &path_figures::lock_ns, &path_figures::blocked_ns, &path_figures::preempted_ns}) {
      typical.*member = median([member](path_figures const& f) { return f.*member; });
    }
    for (auto const member : {&thread_usage::cpu_ns, &thread_usage::faults, &thread_usage::waits,
                              &thread_usage::preemptions}) {
      typical.usage.*member = median([member](path_figures const& f) { return f.usage.*member; });
    }
    typical.usage.has_time = median([](path_figures const& f) { return f.usage.has_time; });
    return typical;
  }

  slow_call explain(model_span const& call, std::vector<path_tree> const& typical,
                    std::int64_t typical_ns, path_numbers& paths) const {
    trace_model const& model = *context_.model;
    path_tree const tree(context_, paths, call);
    auto const excess_ns = static_cast<double>(call.duration_ns() - typical_ns);
    auto const excess_at = [&](std::uint32_t path) {
      double const time_ns = tree.at(path).time_ns;
      return time_ns > excess_ns / 2 ? time_ns - median_at(typical, path).time_ns : 0;
    };
    std::uint32_t const where = excess_ns > 0 ? tree.deepest(paths, excess_ns / 2, excess_at) : 0;

    std::string const name(model.labels().name(call.label));
    std::vector<path_contrast> chain;
    for (std::uint32_t path = where; path != no_parent; path = paths.parent(path)) {
      chain.push_back({path != 0 ? std::string(paths.name(path)) : name, tree.at(path),
                       median_at(typical, path)});
    }
    diagnosis const found = diagnose(chain);

    std::uint64_t const thread = model.labels()[call.label].thread;
    auto const wait = found.cause == "lock" ? tree.at(0).longest_wait : std::nullopt;
    std::uint32_t const holder = wait ? model.columns().usage(wait->row).holder : 0;
    std::string const elsewhere = holder != 0
                                      ? holder_text(thread_key(pid_of(thread), holder), *wait)
                                      : others_text(wait.value_or(chain[0].slow.longest));
    return {{name, nanoseconds(call.start_ns), nanoseconds(call.duration_ns()),
             nanoseconds(call.duration_ns() - typical_ns), chain[0].name, std::string(found.cause),
             elsewhere, paths.text(where, name), found.evidence, model.threads().thread(thread), "",
             ""},
            rounded_time(chain[0].slow.time_ns),
            rounded_time(chain[0].typical.time_ns),
            found.lacks_usage};
  }

  /// What a lane was in for most of the time `during`, or else for longest. The first is how long.
  std::pair<double, std::string> occupation(std::uint32_t lane, model_span const& during) const {
    path_numbers paths;
    path_tree const tree(context_, paths, lane, during);
    auto const time_of = [&](std::uint32_t path) { return tree.at(path).time_ns; };
    auto const whole_ns = static_cast<double>(during.duration_ns());
    std::uint32_t path = tree.deepest(paths, whole_ns / 2, time_of);
    if (path == 0) {
      path = tree.deepest(paths, 0, time_of);
      while (path != 0 && paths.parent(path) != 0) path = paths.parent(path);
    }
    if (path == 0) return {0, "no span"};
    return {time_of(path), fmt::format("{} ({})", paths.text(path),
                                       readable_text(percentage{100 * time_of(path) / whole_ns}))};
  }

  std::string holder_text(std::uint64_t holder, model_span const& wait) const {
    auto const lane = context_.model->lanes().lane_of_thread(holder);
    return fmt::format("held by {}, in {}", context_.model->threads().thread(holder),
                       lane && lane != wait.lane ? occupation(*lane, wait).second : "no span");
  }

  std::string others_text(model_span const& during) const {
    constexpr std::size_t most_threads = 3;
    trace_model const& model = *context_.model;
    std::multimap<double, std::string, std::greater<>> lines;
    for (std::uint32_t lane = 0; lane < model.lanes().thread_count(); ++lane) {
      // Most threads of a server that starts many have ended, or are yet to start.
      auto const last = context_.tree.latest(lane, during.end_ns);
      if (lane == during.lane || !last ||
          model.labels()[last->label].place == span_place::nowhere ||
          (last->start_ns < during.start_ns && !context_.tree.open_at(lane, during.start_ns)))
        continue;
      auto const [time_ns, text] = occupation(lane, during);
      std::string const thread = model.threads().thread(model.labels()[last->label].thread);
      if (time_ns != 0) lines.emplace(time_ns, fmt::format("{} in {}", thread, text));
    }
    std::string all;
    auto line = lines.begin();
    for (std::size_t count = 0; line != lines.end() && count < most_threads; ++line, ++count)
      all += (all.empty() ? "" : "; ") + line->second;
    return line == lines.end() ? all
                               : fmt::format("{}; and {} more", all, lines.size() - most_threads);
  }

  call_context context_;
};

}  // namespace tracelet::analysis
