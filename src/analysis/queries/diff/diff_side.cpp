#include "analysis/queries/diff/diff_side.hpp"

namespace tracelet::analysis {

void diff_side::add_run(grouping& rows) {
  span_groups run;
  run.add(rows);
  for (span_group const& group : run) add(group);
  selection const& spans = rows.spans();
  end_run(run.grain_ns(),
          {spans.model().outline().steps.count(spans.window(), spans.options().skip_steps),
           add_nesting(rows)});
}

void diff_side::add(span_group const& group) {
  if (group.place == span_place::nowhere) return;
  std::size_t const fifth = group.durations.size() / 5;
  std::vector<std::int64_t> const durations = group.durations.parted(fifth);
  names_[{std::string(group.name), group.place}].runs.push_back(
      {runs(), durations.size(), group.covered.total_ns, group.self_ns,
       trimmed_sample(durations, fifth, fifth), trimmed_sample(durations, 0, 0), 0});
  spans_ += durations.size();
}

void diff_side::end_run(double grain_ns, run_facts const& facts) {
  grain_ns_ = std::max(grain_ns_, grain_ns);
  facts_.push_back(facts);
}

place_times diff_side::add_nesting(grouping& rows) {
  using entry = decltype(names_)::value_type;
  /// Boyer and Moore's vote finds a majority without a count for each candidate.
  struct parent_vote {
    entry* name = nullptr;
    entry const* parent = nullptr;
    std::uint64_t lead = 0;
  };
  std::vector<parent_vote> votes;  // by key
  place_times outside;
  std::uint32_t lane = UINT32_MAX;
  std::int64_t until_ns = 0;
  auto const enter = [&](selected_span const& span, entry* const* around) {
    entry* const parent = around != nullptr ? *around : nullptr;
    if (span.place == span_place::nowhere) return parent;
    if (std::exchange(lane, span.lane) != span.lane) until_ns = span.start_ns;
    if (span.end_ns > until_ns)
      outside.add(span.place, span.end_ns - std::exchange(until_ns, span.end_ns));
    if (!span.is_listed()) return parent;
    std::uint32_t const its_key = rows.key_of(span);
    if (its_key >= votes.size()) votes.resize(its_key + 1);
    parent_vote& vote = votes[its_key];
    if (vote.name == nullptr) vote.name = &*names_.find({rows.name(its_key), span.place});
    if (parent == vote.name) return parent;
    if (vote.lead == 0) vote.parent = parent;
    vote.parent == parent ? ++vote.lead : --vote.lead;
    return vote.name;
  };
  wholes_.add(rows.spans().nest<entry*>(enter, [](entry* name, std::int64_t self_ns) {
    if (name != nullptr) add_time(name->second.runs.back().own_ns, self_ns);
  }));
  std::ranges::stable_sort(votes, {}, &parent_vote::lead);
  for (parent_vote const& vote : votes) {
    if (vote.name == nullptr) continue;
    vote.name->second.parent =
        vote.parent != nullptr ? std::optional(vote.parent->first.first) : std::nullopt;
  }
  for (auto const& [its_key, name] : names_) {
    if (name.runs.back().run == runs()) outside.add(its_key.second, -name.runs.back().own_ns);
  }
  return outside;
}

}  // namespace tracelet::analysis
