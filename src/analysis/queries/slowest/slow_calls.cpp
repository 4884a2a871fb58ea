// Chooses the slowest and the typical calls of some sets of labels.

#include "analysis/queries/slowest/slow_calls.hpp"

#include <filesystem>

#include "analysis/base/near_matches.hpp"
#include "analysis/base/plain_text.hpp"
#include "analysis/import/bytes/archive_folder.hpp"
#include "analysis/queries/duration_list.hpp"
#include "analysis/queries/slowest/explainer.hpp"

namespace tracelet::analysis {
namespace {

call_rank rank_in(trace_model const& model, model_span const& call) {
  return {-call.duration_ns(), call.start_ns, model.lanes().key_of(call.lane)};
}

/// The calls that stand for one question.
struct call_set {
  std::vector<std::uint32_t> labels;
  std::uint64_t count = 0;
  std::int64_t sum_ns = 0, median_ns = 0;
  std::vector<model_span> slowest, typical;
};

/// The sets of the listed labels for which `key_of` gives something.
template <class Key>
std::map<Key, call_set> sets_of(selection const& spans, auto key_of) {
  std::vector<std::pair<std::uint64_t, std::int64_t>> sums(spans.model().labels().size());
  spans.for_each([&](selected_span const& span) {
    if (!span.is_listed()) return;
    ++sums[span.label].first;
    add_time(sums[span.label].second, span.duration_ns());
  });
  std::map<Key, call_set> sets;
  for (std::uint32_t label = 0; label < sums.size(); ++label) {
    std::optional<Key> const key = sums[label].first != 0 ? key_of(label) : std::nullopt;
    if (!key) continue;
    call_set& set = sets[*key];
    set.labels.push_back(label);
    set.count += sums[label].first;
    add_time(set.sum_ns, sums[label].second);
  }
  return sets;
}

void choose_calls(selection const& spans, std::vector<call_set*> const& sets, std::size_t most) {
  constexpr std::size_t most_typical = 15;
  using calls = best_items<call_rank, model_span>;
  struct chooser {
    duration_list durations;
    calls slowest, typical;
    std::int64_t median_ns = 0;
  };
  std::deque<chooser> choosers;
  std::vector<chooser*> of_label(spans.model().labels().size());
  for (call_set const* set : sets) {
    std::size_t const reach = std::min<std::size_t>(most_typical / 2, (set->count - 1) / 4);
    choosers.push_back({{}, calls(most), calls(2 * reach + 1)});
    choosers.back().durations.expect(set->count);
    for (std::uint32_t const label : set->labels) of_label[label] = &choosers.back();
  }
  auto const for_each_call = [&](auto visit) {
    spans.for_each([&](selected_span const& span) {
      if (span.is_listed() && of_label[span.label] != nullptr) visit(*of_label[span.label], span);
    });
  };
  for_each_call([&](chooser& c, model_span const& call) {
    c.durations.add(call.duration_ns());
    c.slowest.offer(rank_in(spans.model(), call), [&] { return call; });
  });
  for (chooser& c : choosers) c.median_ns = std::exchange(c.durations, {}).median();
  for_each_call([](chooser& c, model_span const& call) {
    c.typical.offer({std::abs(call.duration_ns() - c.median_ns), call.start_ns},
                    [&] { return call; });
  });
  for (std::size_t at = 0; at < sets.size(); ++at) {
    sets[at]->median_ns = choosers[at].median_ns;
    sets[at]->slowest = choosers[at].slowest.sorted();
    sets[at]->typical = choosers[at].typical.sorted();
  }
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
    found->second->args = json_object(e.args);
    wanted.erase(found);
  }

  std::multimap<std::pair<std::uint64_t, call_rank>, slow_row*> wanted;
};

std::string cut_command(run_files const& run, model_span const& call) {
  std::string path = run.paths().size() == 1
                         ? run.name()
                         : std::filesystem::path(run.paths()[0]).parent_path().string();
  if (run.archive && run.paths().size() > 1) path = archive_folder::file_of(run.paths()[0]);
  if (path.empty() || (path.starts_with('-') && path != "-")) path.insert(0, "./");
  return fmt::format("tracelet convert {} -o call.pftrace --from {} --to {}", shell_word(path),
                     timestamp_text(call.start_ns),
                     timestamp_text(std::max(call.end_ns, call.start_ns + 1)));
}

std::vector<slow_calls> explain_sets(trace_input& input, selection const& spans,
                                     std::vector<call_set*> const& sets, std::size_t most) {
  trace_model const& model = spans.model();
  choose_calls(spans, sets, most);
  call_explainer const explainer(model);
  std::vector<slow_calls> found(sets.size());
  argument_finder missing;
  std::map<std::pair<std::uint32_t, call_rank>, std::size_t> seen;
  for (std::size_t at = 0; at < sets.size(); ++at) {
    call_set const& set = *sets[at];
    found[at] = {set.count, explainer.explain(set.slowest, set.typical, set.median_ns)};
    for (std::size_t i = 0; i < set.slowest.size(); ++i) {
      model_span const& call = set.slowest[i];
      slow_row& row = found[at].slowest[i].row;
      row.command = cut_command(input.files(), call);
      call_rank const rank = rank_in(model, call);
      auto const args = model.longest().arguments(call.label, rank, seen[{call.label, rank}]++);
      row.args = json_object(args.value_or(field_list()));
      if (!args) missing.wanted.emplace(std::pair(model.labels()[call.label].thread, rank), &row);
    }
  }
  if (!missing.wanted.empty()) input.read(missing);
  return found;
}

}  // namespace

void slow_calls::add(slow_calls const& other, std::size_t most) {
  count += other.count;
  slowest.insert(slowest.end(), other.slowest.begin(), other.slowest.end());
  std::stable_sort(slowest.begin(), slowest.end(),
                   [](slow_call const& a, slow_call const& b) { return a.row.took > b.row.took; });
  slowest.resize(std::min(slowest.size(), most));
}

passes passes_to_explain(summary_options const& options) {
  bool const takes_all =
      options.window == time_window() && options.skip_steps + options.skip_calls == 0;
  return takes_all ? passes::one : passes::several;
}

slow_calls find_slow_calls(trace_input& input, summary_options const& options,
                           std::string const& glob, std::size_t most) {
  auto const matches = [&](std::string_view name) { return matches_name(glob, name); };
  trace_model const model(
      input, {.options = options, .usage = true, .longest_calls = most, .is_explained = matches});
  input.tell();
  selection const spans(model, options, window_edges::whole);
  span_labels const& labels = model.labels();
  using key = std::pair<bool, span_place>;
  std::map<key, call_set> sets = sets_of<key>(spans, [&](std::uint32_t label) {
    span_labels::entry const& own = labels[label];
    bool const is_no_work = own.role == span_role::overlay || own.place == span_place::nowhere;
    return matches(labels.name(label)) ? std::optional(key(is_no_work, own.place)) : std::nullopt;
  });
  if (sets.empty()) {
    string_pool names;
    for (std::uint32_t label = 0; label < labels.size() && names.size() < 10'000; ++label) {
      if (labels[label].role != span_role::repeat) names.number(labels.name(label));
    }
    throw trace_error(
        fmt::format("no selected span has the name \"{}\"{}", glob, list_near(glob, names)));
  }
  // What is no work, such as an annotation's shadow on a device, counts only if there is no other.
  std::vector<call_set*> chosen;
  for (auto& [its_key, set] : sets) {
    if (its_key.first == sets.begin()->first.first) chosen.push_back(&set);
  }
  slow_calls all;
  for (slow_calls const& some : explain_sets(input, spans, chosen, most)) all.add(some, most);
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
  std::vector<slow_calls> found = explain_sets(input, spans, chosen, most);
  slow_calls_by_row by_row;
  for (std::size_t at = 0; at < found.size(); ++at)
    by_row[longest.entries()[at].item] = std::move(found[at]);
  return by_row;
}

}  // namespace tracelet::analysis
