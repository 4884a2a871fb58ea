#pragma once

#include <set>

#include "analysis/queries/slowest/slow_calls.hpp"

// Chooses the slow and the typical calls of some sets of labels.
namespace tracelet::analysis {

inline call_rank rank_in(trace_model const& model, model_span const& call) {
  return {-call.duration_ns(), call.start_ns, model.lanes().key_of(call.lane)};
}

/// Calls that are compared with each other.
struct call_group {
  std::uint64_t count = 0;
  std::int64_t median_ns = 0, slow_above_ns = 0;
  std::vector<model_span> slowest = {}, typical = {};
  std::vector<std::uint32_t> tail = {};  // the positions of all slow ones
};

/// The calls that stand for one question.
struct call_set {
  std::vector<std::uint32_t> labels;
  std::uint64_t count = 0;
  std::int64_t sum_ns = 0;
  /// A call within another of its name is a part of that, or even another function.
  call_group outermost, nested;
};

/// The sets of the listed labels for which `key_of` gives something. Those of the same names that
/// lack only the wanted arguments belong too, since they tell what is typical.
template <class Key>
std::map<Key, call_set> sets_of(selection const& spans, auto key_of) {
  struct label_sum {
    std::uint64_t count = 0;
    std::int64_t time_ns = 0;
  };
  span_labels const& labels = spans.model().labels();
  std::vector<label_sum> sums(labels.size());
  spans.for_each([&](selected_span const& span) {
    if (span.part < standing::weighed) return;
    ++sums[span.label].count;
    add_time(sums[span.label].time_ns, span.duration_ns());
  });
  std::map<Key, call_set> sets;
  std::set<std::pair<call_set const*, std::string_view>> listed;
  for (standing const part : {standing::listed, standing::weighed}) {
    for (std::uint32_t label = 0; label < sums.size(); ++label) {
      if (sums[label].count == 0 || spans.standing_of(label) != part) continue;
      std::optional<Key> const key = key_of(label);
      if (!key || (part != standing::listed && !sets.contains(*key))) continue;
      call_set& set = sets[*key];
      if (part == standing::listed && !spans.options().where.empty())
        listed.emplace(&set, labels.name(label));
      if (part != standing::listed && !listed.contains({&set, labels.name(label)})) continue;
      set.labels.push_back(label);
      set.count += sums[label].count;
      add_time(set.sum_ns, sums[label].time_ns);
    }
  }
  return sets;
}

/// Fills in the groups of each set.
void choose_calls(selection const& spans, std::vector<call_set*> const& sets,
                  slow_search const& search);

}  // namespace tracelet::analysis
