#include "analysis/queries/diff/diff_side.hpp"

namespace tracelet::analysis {
namespace {

/// Without the quickest and the slowest fifth. Trimming needs only those two edges in their places,
/// which is quicker than sorting.
trimmed_sample typical_of(std::vector<std::int64_t> durations) {
  std::size_t const fifth = durations.size() / 5;
  auto const low = durations.begin() + static_cast<std::ptrdiff_t>(fifth),
             high = durations.end() - static_cast<std::ptrdiff_t>(fifth) - 1;
  std::nth_element(durations.begin(), high, durations.end());
  std::nth_element(durations.begin(), low, high);
  return {durations, fifth, fifth};
}

/// Where there are fewer calls than slices, several slices have the same. Of a long slice, its
/// first calls tell enough.
std::vector<float> typical_by_slice(std::span<std::int64_t const> durations) {
  constexpr std::size_t enough = 256;
  std::vector<float> all(durations.size() >= diff_side::calls_to_slice ? diff_side::slices : 0);
  for (std::size_t at = 0; at < all.size(); ++at) {
    std::size_t const first = at * durations.size() / all.size(),
                      next = (at + 1) * durations.size() / all.size();
    auto const own = durations.subspan(first, std::clamp<std::size_t>(next - first, 1, enough));
    all[at] = static_cast<float>(typical_of({own.begin(), own.end()}).mean);
  }
  return all;
}

}  // namespace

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
  std::vector<std::int64_t> durations = group.durations.as_added();
  std::size_t const calls = durations.size();
  trimmed_sample const all(durations, 0, 0);
  std::vector<float> by_slice = typical_by_slice(durations);
  names_[{std::string(group.name), group.place}].runs.push_back(
      {runs(), calls, group.covered.total_ns, group.self_ns, typical_of(std::move(durations)), all,
       0, std::move(by_slice)});
  spans_ += calls;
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
