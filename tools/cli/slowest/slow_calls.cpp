#include "slowest/slow_calls.hpp"

#include <deque>
#include <filesystem>
#include <map>

#include "common/plain_text.hpp"
#include "slowest/call_finder.hpp"
#include "slowest/cause.hpp"
#include "table/table.hpp"

namespace tracelet::cli {

namespace {

nearby_span root_of(gathered_call const& c) {
  return {c.name,  c.own.start_ns, c.own.end_ns(), c.own.thread, c.own.arrival,
          c.usage, c.is_lock,      false,          c.holder};
}

/// Each figure's median by itself.
path_figures median_at(std::deque<path_tree> const& calls, std::uint32_t path) {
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

std::string thread_text(thread_names const& names, std::uint64_t thread) {
  return names.thread(pid_of(thread), tid_of(thread));
}

/// What a thread was in for most of the time `during`, or else for longest. The first is how long.
std::pair<double, std::string> occupation(std::vector<nearby_span> spans,
                                          nearby_span const& during) {
  path_numbers paths;
  path_tree const tree(during, std::move(spans), {}, paths);
  auto const time_of = [&](std::uint32_t path) { return tree.at(path).time_ns; };
  std::uint32_t path = tree.deepest(paths, time_of(0) / 2, time_of);
  if (path == 0) {
    path = tree.deepest(paths, 0, time_of);
    while (path != 0 && paths[path].parent != 0) path = paths[path].parent;
  }
  percentage const share{100 * time_of(path) / std::max(time_of(0), 1.0)};
  return {time_of(path), join({paths.text(path), " (", readable_text(share), ")"})};
}

/// `holder` is a thread, or 0.
std::string elsewhere_text(gathered_call const& c, nearby_span const& during, std::uint64_t holder,
                           thread_names const& names) {
  constexpr std::size_t most_threads = 3;
  std::map<std::uint64_t, std::vector<nearby_span>> by_thread;
  for (nearby_span& span : c.beside.items()) {
    // Cutting makes many spans identical, of which the one that was longer is the parent.
    span.is_announced = false;
    span.arrival = ~static_cast<std::uint64_t>(span.end_ns - span.start_ns);
    span.start_ns = std::max(span.start_ns, during.start_ns);
    span.end_ns = std::min(span.end_ns, during.end_ns);
    if (span.start_ns < span.end_ns) by_thread[span.thread].push_back(std::move(span));
  }
  if (holder != 0) {
    auto const own = by_thread.find(holder);
    return join({"held by ", thread_text(names, holder), ", in ",
                 own != by_thread.end() ? occupation(own->second, during).second : "no span"});
  }
  std::multimap<double, std::string, std::greater<>> lines;
  for (auto const& [thread, spans] : by_thread) {
    auto const [time_ns, text] = occupation(spans, during);
    lines.emplace(time_ns, join({thread_text(names, thread), " in ", text}));
  }
  std::string all;
  auto line = lines.begin();
  for (std::size_t count = 0; line != lines.end() && count < most_threads; ++line, ++count)
    all += join({all.empty() ? "" : "; ", line->second});
  return line == lines.end() ? all
                             : join({all, "; and ", decimal(lines.size() - most_threads), " more"});
}

slow_call explain(gathered_call const& c, std::int64_t typical_ns,
                  std::deque<path_tree> const& typical, path_numbers& paths,
                  thread_names const& names) {
  path_tree const tree(root_of(c), c.inside.items(), c.off_cpu.items(), paths);
  auto const excess_ns = static_cast<double>(c.own.duration_ns - typical_ns);
  auto const excess_at = [&](std::uint32_t path) {
    double const time_ns = tree.at(path).time_ns;
    return time_ns > excess_ns / 2 ? time_ns - median_at(typical, path).time_ns : 0;
  };
  std::uint32_t const where = excess_ns > 0 ? tree.deepest(paths, excess_ns / 2, excess_at) : 0;
  std::vector<path_contrast> chain;
  for (std::uint32_t path = where; path != no_parent; path = paths[path].parent)
    chain.push_back(
        {path != 0 ? paths[path].name : c.name, tree.at(path), median_at(typical, path)});
  diagnosis const found = diagnose(chain);
  nearby_span const* const wait = found.cause == "lock" ? tree.at(0).longest_wait : nullptr;
  std::uint64_t const holder =
      wait != nullptr && wait->holder != 0 ? thread_key(pid_of(c.own.thread), wait->holder) : 0;
  auto const whole = [](double ns) { return std::llround(std::min(ns, 9e18)); };
  return {c.name,
          thread_text(names, c.own.thread),
          c.arguments,
          c.own.start_ns,
          c.own.duration_ns,
          typical_ns,
          chain[0].name,
          paths.text(where, c.name),
          whole(chain[0].slow.time_ns),
          whole(chain[0].typical.time_ns),
          found.cause,
          found.evidence,
          elsewhere_text(c, wait != nullptr ? *wait : *chain[0].slow.longest, holder, names),
          found.lacks_usage};
}

std::string cut_command(run_files const& run, slow_call const& call) {
  std::string path = run.paths().size() == 1
                         ? run.name()
                         : std::filesystem::path(run.paths()[0]).parent_path().string();
  if (path.empty() || (path.starts_with('-') && path != "-")) path.insert(0, "./");
  return join({"tracelet convert ", shell_word(path), " -o call.pftrace --from ",
               timestamp_text(call.start_ns), " --to ",
               timestamp_text(call.start_ns + std::max<std::int64_t>(call.took_ns, 1))});
}

}  // namespace

std::vector<slow_name> find_slow_calls(rereadable_input& input, slow_call_query const& query) {
  trace_outline outline;
  if (query.selection.window != time_window() || query.selection.skip_steps != 0)
    input.read(outline, trace_outline::needed_input());
  call_finder finder(query.names, query.is_glob, query.most, query.selection, outline);
  input.read(finder, {.needed_args = std::vector<std::string>()});
  std::vector<chosen_calls> const chosen = finder.choose(query.names.size() == 1 ? 15 : 5);
  if (query.is_glob && chosen[0].count == 0)
    throw trace_error(join(
        {"no selected span has the name \"", query.names[0], "\"", finder.near(query.names[0])}));
  std::vector<std::pair<call, bool>> calls;
  for (chosen_calls const& of_name : chosen) {
    for (call const& c : of_name.typical) calls.emplace_back(c, false);
    for (call const& c : of_name.slowest) calls.emplace_back(c, true);
  }
  call_gatherer gatherer(calls);
  input.read(gatherer);
  std::vector<slow_name> found;
  auto next = gatherer.calls.begin();
  for (chosen_calls const& of_name : chosen) {
    path_numbers paths;
    std::deque<path_tree> typical;
    for (; typical.size() < of_name.typical.size(); ++next)
      typical.emplace_back(root_of(*next), next->inside.items(), next->off_cpu.items(), paths);
    slow_name& result = found.emplace_back();
    result.calls = of_name.count;
    for (; result.slowest.size() < of_name.slowest.size(); ++next) {
      slow_call& c = result.slowest.emplace_back(
          explain(*next, of_name.typical_ns, typical, paths, finder.threads));
      c.command = cut_command(input.files(), c);
    }
  }
  return found;
}

}  // namespace tracelet::cli
