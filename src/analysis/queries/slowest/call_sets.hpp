#pragma once

#include <set>

#include "analysis/queries/slowest/slow_calls.hpp"

// Chooses the slow and the typical calls of some sets of labels.
namespace tracelet::analysis {

inline call_rank rank_in(trace_model const& model, model_span const& call) {
  return {-call.duration_ns(), call.start_ns, model.lanes().key_of(call.lane)};
}

/// Such as an annotation's shadow on a device.
inline bool is_no_work(span_labels::entry const& label) noexcept {
  return label.role == span_role::overlay || label.place == span_place::nowhere;
}

/// Calls that are compared with each other.
struct call_group {
  std::uint64_t count = 0;
  std::int64_t median_ns = 0, slow_above_ns = 0, tail_excess_ns = 0;
  std::vector<model_span> slowest = {}, typical = {};
  std::vector<std::uint32_t> tail = {};  // the positions of all slow ones
};

/// The calls that stand for one question.
struct call_set {
  std::vector<std::uint32_t> labels;
  std::uint64_t count = 0;
  /// A call within another of its name is a part of that, or even another function.
  call_group outermost, nested;
};

/// The sets of the listed labels for which `key_of` gives something. Those of the same names that
/// lack only the wanted arguments belong too, since they tell what is typical.
template <class Key>
std::map<Key, call_set> sets_of(selection const& spans, auto key_of) {
  span_labels const& labels = spans.model().labels();
  std::vector<std::uint64_t> counts(labels.size());
  spans.for_each([&](selected_span const& span) {
    if (span.part >= standing::weighed) ++counts[span.label];
  });
  std::map<Key, call_set> sets;
  std::set<std::pair<call_set const*, std::string_view>> listed;
  for (standing const part : {standing::listed, standing::weighed}) {
    for (std::uint32_t label = 0; label < counts.size(); ++label) {
      if (counts[label] == 0 || spans.standing_of(label) != part) continue;
      std::optional<Key> const key = key_of(label);
      if (!key || (part != standing::listed && !sets.contains(*key))) continue;
      call_set& set = sets[*key];
      if (part == standing::listed && !spans.options().where.empty())
        listed.emplace(&set, labels.name(label));
      if (part != standing::listed && !listed.contains({&set, labels.name(label)})) continue;
      set.labels.push_back(label);
      set.count += counts[label];
    }
  }
  return sets;
}

/// Fills in the groups of each set.
void choose_calls(selection const& spans, std::vector<call_set*> const& sets,
                  slow_search const& search);

}  // namespace tracelet::analysis
