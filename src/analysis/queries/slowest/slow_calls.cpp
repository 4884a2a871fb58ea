#include "analysis/queries/slowest/slow_calls.hpp"

#include <filesystem>

#include "analysis/base/near_matches.hpp"
#include "analysis/base/plain_text.hpp"
#include "analysis/import/bytes/archive_folder.hpp"
#include "analysis/queries/slowest/explain_sets.hpp"
#include "analysis/queries/slowest/tail.hpp"

namespace tracelet::analysis {
namespace {

[[noreturn]] void refuse_name(selection const& spans, std::string const& glob) {
  span_labels const& labels = spans.model().labels();
  string_pool names;
  bool is_known = false;
  for (std::uint32_t label = 0; label < labels.size(); ++label) {
    if (labels[label].role == span_role::repeat) continue;
    if (names.size() < 10'000) names.number(labels.name(label));
    is_known = is_known || spans.model().known_name_of(label).matches(glob);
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

std::string cut_command(run_files const& run) {
  std::string path = run.paths().size() == 1
                         ? run.name()
                         : std::filesystem::path(run.paths()[0]).parent_path().string();
  if (run.archive && run.paths().size() > 1) path = archive_folder::file_of(run.paths()[0]);
  if (path.empty() || (path.starts_with('-') && path != "-")) path.insert(0, "./");
  return fmt::format("tracelet convert {} -o call.pftrace", shell_word(path));
}

std::string cut_command(run_files const& run, std::int64_t start_ns, std::int64_t end_ns) {
  return fmt::format("{} --from {} --to {}", cut_command(run), timestamp_text(start_ns),
                     timestamp_text(std::max(end_ns, start_ns + 1)));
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
  model_needs needs = needs_to_explain(search.most);
  needs.options = options;
  needs.is_explained = [&](std::string_view name) { return may_match(search.glob, name); };
  trace_model const model(input, needs);
  input.tell();
  selection const spans(model, options, window_edges::whole);
  span_labels const& labels = model.labels();
  using key = std::pair<bool, span_place>;
  std::map<key, call_set> sets = sets_of<key>(spans, [&](std::uint32_t label) {
    span_labels::entry const& own = labels[label];
    return model.known_name_of(label).matches(search.glob)
               ? std::optional(key(is_no_work(own), own.place))
               : std::nullopt;
  });
  if (sets.empty()) refuse_name(spans, search.glob);
  // What is no work counts only if there is no other.
  std::vector<call_set*> chosen;
  for (auto& [its_key, set] : sets) {
    if (its_key.first == sets.begin()->first.first) chosen.push_back(&set);
  }
  choose_calls(spans, chosen, search);
  slow_calls all;
  for (slow_calls const& some : explain_sets(input, call_context(model), chosen, search))
    all.add(some, search.most);
  return all;
}

}  // namespace tracelet::analysis
