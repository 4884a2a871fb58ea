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

/// Calls that are compared with each other.
struct call_group {
  std::int64_t median_ns = 0;
  std::vector<model_span> slowest, typical;
};

/// The calls that stand for one question.
struct call_set {
  std::vector<std::uint32_t> labels;
  std::uint64_t count = 0;
  std::int64_t sum_ns = 0;
  /// A call within another of its name is a part of that, or even another function.
  call_group outermost, nested;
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

/// Takes a group's durations, and then its calls.
class call_chooser {
 public:
  call_chooser(std::size_t most, std::size_t expected) : slowest_(most) {
    durations_.expect(expected);
  }

  void add_duration(std::int64_t duration_ns) { durations_.add(duration_ns); }

  void find_median() {
    constexpr std::size_t most_typical = 15;
    std::size_t const count = durations_.size();
    if (count == 0) return;
    median_ns_ = std::exchange(durations_, {}).median();
    typical_ = calls(2 * std::min<std::size_t>(most_typical / 2, (count - 1) / 4) + 1);
  }

  std::int64_t excess_of(std::int64_t duration_ns) const { return duration_ns - median_ns_; }

  void offer_as_typical(model_span const& call) {
    typical_.offer({std::abs(excess_of(call.duration_ns())), call.start_ns}, [&] { return call; });
  }

  void offer_as_slow(trace_model const& model, model_span const& call) {
    slowest_.offer(rank_in(model, call), [&] { return call; });
  }

  call_group chosen() const { return {median_ns_, slowest_.sorted(), typical_.sorted()}; }

 private:
  using calls = best_items<call_rank, model_span>;

  duration_list durations_;
  std::int64_t median_ns_ = 0;
  calls slowest_, typical_{0};
};

void choose_calls(selection const& spans, std::vector<call_set*> const& sets, std::size_t most) {
  struct set_chooser {
    call_chooser outermost, nested;
  };
  struct named_calls {
    set_chooser* chooser;
    std::optional<lane_span> outermost = {};  // the latest
  };
  trace_model const& model = spans.model();
  std::deque<set_chooser> choosers;
  std::map<std::pair<call_set const*, std::string_view>, named_calls> names;
  std::vector<named_calls*> of_label(model.labels().size());
  for (call_set const* set : sets) {
    choosers.push_back({call_chooser(most, set->count), call_chooser(most, 0)});
    for (std::uint32_t const label : set->labels) {
      of_label[label] =
          &names.try_emplace({set, model.labels().name(label)}, named_calls{&choosers.back()})
               .first->second;
    }
  }
  // `around` is the outermost call of the same name that holds this one, or null.
  auto const for_each_call = [&](auto visit) {
    for (auto& [key, named] : names) named.outermost.reset();
    spans.for_each([&](selected_span const& call) {
      named_calls* const named = call.is_listed() ? of_label[call.label] : nullptr;
      if (named == nullptr) return;
      std::optional<lane_span>& last = named->outermost;
      bool const is_nested = last && last->lane == call.lane && call.end_ns <= last->end_ns &&
                             call.start_ns < last->end_ns;
      if (!is_nested) last = call;
      visit(*named->chooser, call, is_nested ? &*last : nullptr);
    });
  };
  for_each_call([](set_chooser& c, model_span const& call, lane_span const* around) {
    (around != nullptr ? c.nested : c.outermost).add_duration(call.duration_ns());
  });
  for (set_chooser& c : choosers) {
    c.outermost.find_median();
    c.nested.find_median();
  }
  for_each_call([&](set_chooser& c, model_span const& call, lane_span const* around) {
    call_chooser& own = around != nullptr ? c.nested : c.outermost;
    own.offer_as_typical(call);
    // A stall is listed once: with the outermost call, if it shows there.
    std::int64_t const outer_ns =
        around != nullptr ? c.outermost.excess_of(around->duration_ns()) : 0;
    if (outer_ns <= std::max<std::int64_t>(own.excess_of(call.duration_ns()) / 2, 0))
      own.offer_as_slow(model, call);
  });
  for (std::size_t at = 0; at < sets.size(); ++at) {
    sets[at]->outermost = choosers[at].outermost.chosen();
    sets[at]->nested = choosers[at].nested.chosen();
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
  call_context const context(model);
  call_explainer const explainer(context);
  std::deque<slow_calls> of_groups;  // two for each set
  argument_finder missing;
  std::map<std::pair<std::uint32_t, call_rank>, std::size_t> seen;
  auto const explain = [&](call_group const& group) {
    of_groups.push_back({0, explainer.explain(group.slowest, group.typical, group.median_ns)});
    for (std::size_t at = 0; at < group.slowest.size(); ++at) {
      model_span const& call = group.slowest[at];
      slow_row& row = of_groups.back().slowest[at].row;
      row.command = cut_command(input.files(), call);
      call_rank const rank = rank_in(model, call);
      auto const args = model.longest().arguments(call.label, rank, seen[{call.label, rank}]++);
      row.args = json_object(args.value_or(field_list()));
      if (!args) missing.wanted.emplace(std::pair(model.labels()[call.label].thread, rank), &row);
    }
  };
  for (call_set const* set : sets) {
    explain(set->outermost);
    explain(set->nested);
  }
  if (!missing.wanted.empty()) input.read(missing);
  std::vector<slow_calls> found(sets.size());
  for (std::size_t at = 0; at < of_groups.size(); ++at) found[at / 2].add(of_groups[at], most);
  for (std::size_t at = 0; at < sets.size(); ++at) found[at].count = sets[at]->count;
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
  trace_model const model(input, {.options = options,
                                  .usage = true,
                                  .samples = true,
                                  .longest_calls = most,
                                  .is_explained = matches});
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
