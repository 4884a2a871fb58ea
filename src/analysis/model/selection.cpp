#include "analysis/model/selection.hpp"

#include <fmt/format.h>

#include "analysis/base/near_matches.hpp"

namespace tracelet::analysis {
namespace {

bool has_text(string_pool const& texts, std::string_view wanted, auto matches) {
  for (std::uint32_t at = 0; at < texts.size(); ++at) {
    if (matches(wanted, texts[at])) return true;
  }
  return false;
}

/// The spans that begin inside another, and end after it.
std::uint64_t count_overlapping(selection const& spans) {
  if (spans.model().lanes().is_plainly_nested()) return 0;
  std::uint64_t count = 0;
  std::vector<std::int64_t> ends;
  std::uint32_t lane = 0;
  spans.for_each([&](selected_span const& span) {
    if (std::exchange(lane, span.lane) != span.lane) ends.clear();
    while (!ends.empty() && ends.back() <= span.start_ns) ends.pop_back();
    if (!ends.empty() && ends.back() < span.end_ns) ++count;
    ends.push_back(span.end_ns);
  });
  return count;
}

}  // namespace

selection::selection(trace_model const& model, summary_options options, window_edges edges,
                     warm_up of)
    : model_(&model),
      options_(std::move(options)),
      edges_(edges),
      window_(model.outline().resolve(options_.window)),
      is_by_label_(options_.window == time_window() && options_.skip_steps == 0 &&
                   options_.skip_calls == 0) {
  span_labels const& labels = model.labels();
  for (std::uint32_t label = 0; label < labels.size(); ++label)
    labels_.push_back(
        {judge(label), labels[label].place, labels[label].role != span_role::overlay});
  if (is_by_label_) return;
  is_skipped_.resize(model.lanes().size());
  if (options_.skip_steps != 0) {
    model.for_each([&](model_span const& span) {
      is_skipped_[span.position] = is_warm_up(labels[span.label].thread, span.start_ns);
    });
  }
  if (options_.skip_calls != 0) skip_first_calls(of);
}

standing selection::judge(std::uint32_t label) const {
  span_role const role = model_->labels()[label].role;
  // An idle thread's waits would lead every table, so they count only if they are asked for.
  bool const is_wanted =
      options_.categories.empty()
          ? !is_off_cpu(role)
          : in_categories(model_->labels().example(label).category, options_.categories);
  if (role == span_role::repeat) return standing::absent;
  // A call into a device is never the own time of the operator that made it.
  if (!is_wanted) return is_device_call(role) ? standing::nested : standing::absent;
  // In a row with real work, an overlay would add the idle time that it covers.
  if (role == span_role::overlay && !groups_by(options_, group_by::name) &&
      !groups_by(options_, group_by::site) && !groups_by(options_, group_by::category))
    return standing::nested;
  bool const is_picked = (options_.names.empty() ||
                          in_names({name(label), model_->outline().sites}, options_.names)) &&
                         (options_.where.empty() ||
                          has_arguments(model_->labels().example(label).args, options_.where));
  return is_picked ? standing::listed : standing::weighed;
}

void selection::skip_first_calls(warm_up of) {
  using rank = std::tuple<std::int64_t, std::int64_t, std::uint32_t>;  // earlier, then outer
  using first_calls = best_items<rank, std::uint32_t>;
  keyed_list<first_calls> firsts;
  std::vector<std::uint32_t> firsts_of;
  for (std::uint32_t label = 0; label < labels_.size(); ++label) {
    event const e = model_->labels().example(label);
    std::string values;
    for (group_key const& key : keys_of(options_)) {
      if (key.by == group_by::argument) values += json_string(member_text(e.args, key.argument));
    }
    if (of == warm_up::nodes_in_window && labels_[label].place != span_place::device)
      values += model_->labels().meaning(label).operation;
    firsts_of.push_back(firsts.number([&] { return first_calls(options_.skip_calls); }, name(label),
                                      values, e.pid, static_cast<int>(labels_[label].place)));
  }
  model_->for_each([&](model_span const& span) {
    if (labels_[span.label].part < standing::weighed || is_skipped_[span.position]) return;
    if (of == warm_up::nodes_in_window && !window_.touches(span.start_ns, span.end_ns)) return;
    firsts[firsts_of[span.label]].offer({span.start_ns, -span.end_ns, span.position},
                                        [&] { return span.position; });
  });
  for (first_calls const& calls : firsts) {
    for (auto const& call : calls.entries()) is_skipped_[call.item] = true;
  }
}

std::string selection::name(std::uint32_t label) const {
  std::string_view const own = model_->labels().name(label);
  return options_.fold_steps ? fold_step(own) : std::string(own);
}

std::uint64_t selection::count(bool (*is_counted)(span_labels::entry const&)) const {
  span_labels const& labels = model_->labels();
  std::uint32_t first = 0;
  while (first < labels.size() && !is_counted(labels[first])) ++first;
  std::uint64_t found = 0;
  if (first < labels.size())
    model_->for_each([&](model_span const& span) { found += is_counted(labels[span.label]); });
  return found;
}

std::vector<model_span> selection::unfinished() const {
  std::vector<model_span> found;
  if (count([](auto const& label) { return label.is_unfinished; }) == 0) return found;
  model_->for_each([&](model_span const& span) {
    if (model_->labels()[span.label].is_unfinished && standing_of(span.label) != standing::absent)
      found.push_back(span);
  });
  return found;
}

std::vector<unmatched_option> selection::unmatched(bool with_arguments) const {
  string_pool categories, names, keys;
  std::vector<argument_value> values = options_.where;  // those not yet seen
  bool const needs_texts = picks_spans(options_) || groups_by(options_, group_by::argument);
  for (std::uint32_t label = 0; needs_texts && label < labels_.size(); ++label) {
    event e = model_->labels().example(label);
    do {
      categories.number(take_until(e.category, ','));
    } while (!e.category.empty());
    if (standing_of(label) == standing::absent) continue;
    if (!options_.names.empty()) names.number(name(label));
    for (field const& argument : e.args) keys.number(argument.key);
    std::erase_if(values, [&](auto const& wanted) { return has_argument(e.args, wanted); });
  }

  std::vector<unmatched_option> found;
  auto const add = [&](std::string_view what, std::string_view wanted, string_pool const& near) {
    found.push_back(
        {fmt::format("no span has the {} \"{}\"", what, wanted), list_near(wanted, near)});
  };
  for (std::string const& wanted : options_.categories) {
    if (categories.contains(wanted)) continue;
    add("category", wanted, categories);
    found.back().is_mistake = has_text(categories, wanted, is_slip);
  }
  for (std::string const& glob : options_.names) {
    auto const matches = [this](std::string_view wanted, std::string_view name) {
      return known_name(name, model_->outline().sites).matches(wanted);
    };
    if (!glob.starts_with('-') && !has_text(names, glob, matches)) add("name", glob, names);
  }
  for (group_key const& key : keys_of(options_)) {
    if (with_arguments && key.by == group_by::argument && !keys.contains(key.argument))
      add("argument", key.argument, model_->argument_keys());
  }
  for (auto const& [key, value] : values)
    found.push_back({fmt::format("no span has the argument {}={}", key, value)});
  if ((options_.skip_steps != 0 || groups_by(options_, group_by::step)) &&
      model_->outline().steps.empty())
    found.push_back({std::string(step_index::missing_note)});
  return model_->lanes().size() != 0 ? found : std::vector<unmatched_option>();
}

trace_notes selection::notes(bool with_arguments) const {
  if (model_->lanes().size() == 0) return {"there are no spans"};
  trace_notes found;
  for (unmatched_option const& option : unmatched(with_arguments))
    found.push_back(option.what + option.near);
  bool const is_explained = !found.empty();
  model_->outline().note_stray(found);
  if (is_by_label_ && options_.names.empty() && options_.where.empty()) return found;

  bool has_any = false, has_listed = false;
  for_each([&](selected_span const& span) {
    has_any = has_any || window_.touches(span.start_ns, span.end_ns);
    has_listed = has_listed || span.is_listed();
  });
  bool const skips = options_.skip_calls != 0 || options_.skip_steps != 0;
  if (!has_any && options_.window != time_window()) {
    found.push_back("no span is in the window; " + model_->outline().extent_text());
  } else if (!has_listed && !is_explained) {
    found.emplace_back(skips ? "every call was skipped as warm-up" : "no span is selected");
  }
  return found;
}

void selection::note_clamped(trace_notes& notes) const {
  note_count(notes,
             "track spans that were moved to the start of the trace, or ended before they began",
             count([](auto const& label) { return label.is_clamped; }));
}

trace_notes selection::notes_on_nesting() const {
  trace_notes found = notes();
  note_count(found, "spans that partly overlap another, counted whole", count_overlapping(*this));
  note_clamped(found);
  note_count(found, "spans with identical times, nested by the file's order",
             model_->is_one_place() ? 0 : model_->lanes().identical());
  note_count(found, "made-up totals, left out since they repeat the other spans",
             count([](auto const& label) { return label.role == span_role::repeat; }));
  return found;
}

}  // namespace tracelet::analysis
