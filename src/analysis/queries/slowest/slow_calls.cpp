#include "analysis/queries/slowest/slow_calls.hpp"

#include <filesystem>

#include "analysis/base/near_matches.hpp"
#include "analysis/base/plain_text.hpp"
#include "analysis/import/bytes/archive_folder.hpp"
#include "analysis/queries/slowest/call_sets.hpp"
#include "analysis/queries/slowest/explainer.hpp"
#include "analysis/queries/slowest/tail.hpp"
#include "analysis/queries/slowest/way.hpp"

namespace tracelet::analysis {
namespace {

/// The ids that tie parts together say nothing to a reader.
std::string arguments_text(field_list args) {
  std::vector<field> shown;
  for_each_value(args, [&](field_list value) {
    if (!is_part_key(value[0].key)) shown.insert(shown.end(), value.begin(), value.end());
  });
  return json_object(shown);
}

/// Reads the arguments that the model has not kept.
class argument_finder final : public event_sink {
 public:
  void write(event const& e) override {
    if (!is_span(e)) return;
    auto const [first, last] = wanted.equal_range({thread_key(e), rank_of(e)});
    auto const found =
        std::find_if(first, last, [&](auto const& w) { return w.second->name == e.name; });
    if (found == last) return;
    found->second->args = arguments_text(e.args);
    wanted.erase(found);
  }

  std::multimap<std::pair<std::uint64_t, call_rank>, slow_row*> wanted;
};

std::vector<slow_calls> explain_sets(trace_input& input, selection const& spans,
                                     std::vector<call_set*> const& sets,
                                     slow_search const& search) {
  trace_model const& model = spans.model();
  choose_calls(spans, sets, search);
  call_context const context(model);
  call_explainer const explainer(context);
  std::deque<slow_calls> of_groups;  // two for each set
  argument_finder missing;
  std::map<std::pair<std::uint32_t, call_rank>, std::size_t> seen;
  auto const explain = [&](call_group const& group) {
    slow_calls& own = of_groups.emplace_back(slow_calls{group.count, {}});
    own.typical = nanoseconds(group.median_ns);
    own.slow_above = nanoseconds(group.slow_above_ns);
    call_judge judge(context, group.typical, group.median_ns);
    own.tail = roll_up(model, judge, explainer, group.tail);
    own.slowest.reserve(group.slowest.size());  // `missing` points into it
    for (model_span const& call : group.slowest) {
      call_verdict const verdict = judge.judge(call);
      own.slowest.push_back(explainer.explain(verdict, judge.paths()));
      if (search.with_ways) own.slowest.back().way = way_of(context, verdict.walked, judge.paths());
      slow_row& row = own.slowest.back().row;
      row.command = cut_command(input.files(), call.start_ns, call.end_ns);
      call_rank const rank = rank_in(model, call);
      auto const args = model.longest().arguments(call.label, rank, seen[{call.label, rank}]++);
      row.args = arguments_text(args.value_or(field_list()));
      if (!args) missing.wanted.emplace(std::pair(model.labels()[call.label].thread, rank), &row);
    }
  };
  for (call_set const* set : sets) {
    explain(set->outermost);
    explain(set->nested);
  }
  if (!missing.wanted.empty()) input.read(missing);
  std::vector<slow_calls> found(sets.size());
  for (std::size_t at = 0; at < of_groups.size(); ++at)
    found[at / 2].add(of_groups[at], search.most);
  return found;
}

[[noreturn]] void refuse_name(selection const& spans, std::string const& glob) {
  span_labels const& labels = spans.model().labels();
  string_pool names;
  bool is_known = false;
  for (std::uint32_t label = 0; label < labels.size(); ++label) {
    if (labels[label].role == span_role::repeat) continue;
    if (names.size() < 10'000) names.number(labels.name(label));
    is_known = is_known || matches_name(glob, labels.name(label));
  }
  if (is_known && !spans.options().where.empty()) {
    std::string wanted;
    for (auto const& [key, value] : spans.options().where)
      wanted += fmt::format(" {}={}", key, value);
    throw trace_error(fmt::format("no selected span of the name \"{}\" has{}", glob, wanted));
  }
  throw trace_error(
      fmt::format("no selected span has the name \"{}\"{}", glob, list_near(glob, names)));
}

}  // namespace

void slow_calls::add(slow_calls const& other, std::size_t most) {
  if (other.count > count) {
    typical = other.typical;
    slow_above = other.slow_above;
  }
  count += other.count;
  tail.insert(tail.end(), other.tail.begin(), other.tail.end());
  tail = joined(tail);
  slowest.insert(slowest.end(), other.slowest.begin(), other.slowest.end());
  std::stable_sort(slowest.begin(), slowest.end(),
                   [](slow_call const& a, slow_call const& b) { return a.row.took > b.row.took; });
  slowest.resize(std::min(slowest.size(), most));
}

std::string cut_command(run_files const& run, std::int64_t start_ns, std::int64_t end_ns) {
  std::string path = run.paths().size() == 1
                         ? run.name()
                         : std::filesystem::path(run.paths()[0]).parent_path().string();
  if (run.archive && run.paths().size() > 1) path = archive_folder::file_of(run.paths()[0]);
  if (path.empty() || (path.starts_with('-') && path != "-")) path.insert(0, "./");
  return fmt::format("tracelet convert {} -o call.pftrace --from {} --to {}", shell_word(path),
                     timestamp_text(start_ns), timestamp_text(std::max(end_ns, start_ns + 1)));
}

model_needs needs_to_explain(std::size_t most) {
  return {.usage = true, .parts = true, .flows = true, .samples = true, .longest_calls = most};
}

passes passes_to_explain(summary_options const& options) {
  bool const takes_all =
      options.window == time_window() && options.skip_steps + options.skip_calls == 0;
  return takes_all ? passes::one : passes::several;
}

slow_calls find_slow_calls(trace_input& input, summary_options const& options,
                           slow_search const& search) {
  auto const matches = [&](std::string_view name) { return matches_name(search.glob, name); };
  model_needs needs = needs_to_explain(search.most);
  needs.options = options;
  needs.is_explained = matches;
  trace_model const model(input, needs);
  input.tell();
  selection const spans(model, options, window_edges::whole);
  span_labels const& labels = model.labels();
  using key = std::pair<bool, span_place>;
  std::map<key, call_set> sets = sets_of<key>(spans, [&](std::uint32_t label) {
    span_labels::entry const& own = labels[label];
    bool const is_no_work = own.role == span_role::overlay || own.place == span_place::nowhere;
    return matches(labels.name(label)) ? std::optional(key(is_no_work, own.place)) : std::nullopt;
  });
  if (sets.empty()) refuse_name(spans, search.glob);
  // What is no work, such as an annotation's shadow on a device, counts only if there is no other.
  std::vector<call_set*> chosen;
  for (auto& [its_key, set] : sets) {
    if (its_key.first == sets.begin()->first.first) chosen.push_back(&set);
  }
  slow_calls all;
  for (slow_calls const& some : explain_sets(input, spans, chosen, search))
    all.add(some, search.most);
  return all;
}

slow_calls_by_row find_slow_calls(trace_input& input, trace_model const& model,
                                  summary_options const& options, std::size_t most_names,
                                  std::size_t most) {
  using key = slow_calls_by_row::key_type;
  selection const spans(model, options, window_edges::whole);
  std::map<key, call_set> sets = sets_of<key>(spans, [&](std::uint32_t label) {
    return std::optional(key(spans.name(label), model.labels()[label].place));
  });
  best_items<std::int64_t, key> longest(most_names);
  for (auto const& entry : sets) {
    if (entry.second.count > 1) longest.offer(-entry.second.sum_ns, [&] { return entry.first; });
  }
  std::vector<call_set*> chosen;
  for (auto const& entry : longest.entries()) chosen.push_back(&sets[entry.item]);
  std::vector<slow_calls> found = explain_sets(input, spans, chosen, {.glob = "*", .most = most});
  slow_calls_by_row by_row;
  for (std::size_t at = 0; at < found.size(); ++at)
    by_row[longest.entries()[at].item] = std::move(found[at]);
  return by_row;
}

}  // namespace tracelet::analysis
