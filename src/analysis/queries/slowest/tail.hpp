#pragma once

#include "analysis/queries/slowest/explainer.hpp"

// All slow calls at once, by place and cause.
namespace tracelet::analysis {

/// Adds up the rows that are alike. The largest excess comes first.
inline std::vector<tail_row> joined(std::vector<tail_row> const& rows) {
  std::map<std::pair<std::string_view, std::string_view>, std::size_t> places;
  std::vector<tail_row> all;
  for (tail_row const& row : rows) {
    auto const [place, is_new] = places.try_emplace({row.where, row.cause}, all.size());
    if (is_new) all.push_back({row.where, row.cause, 0, {}});
    tail_row& sum = all[place->second];
    sum.calls += row.calls;
    std::int64_t excess_ns = sum.excess.count();
    add_time(excess_ns, row.excess.count());
    sum.excess = nanoseconds(excess_ns);
  }
  std::ranges::sort(all, [](tail_row const& a, tail_row const& b) {
    return std::tie(b.excess, a.where, a.cause) < std::tie(a.excess, b.where, b.cause);
  });
  return all;
}

/// The calls are given by their positions. Where one blocked, its stack is part of its place.
inline std::vector<tail_row> roll_up(trace_model const& model, call_judge& judge,
                                     call_explainer const& explainer,
                                     std::span<std::uint32_t const> calls) {
  using key = std::tuple<std::string_view, std::uint32_t, cause, std::string>;
  std::map<key, std::pair<std::uint64_t, std::int64_t>> sums;
  for (std::uint32_t const position : calls) {
    model_span const call = model.at(position);
    call_verdict const verdict = judge.judge(call);
    cause const what = verdict.found.what;
    auto& [count, excess_ns] =
        sums[{model.labels().name(call.label), verdict.where(), what,
              what == cause::blocked ? explainer.sampled_place_of(verdict).name : ""}];
    ++count;
    add_time(excess_ns, std::max<std::int64_t>(verdict.excess_ns, 0));
  }
  std::vector<tail_row> rows;
  for (auto const& [its_key, sum] : sums) {
    auto const& [name, path, what, stack] = its_key;
    rows.push_back(
        {judge.paths().text(path, std::string(name)) + (stack.empty() ? "" : ", in " + stack),
         std::string(name_of(what)), sum.first, nanoseconds(sum.second)});
  }
  return rows;
}

}  // namespace tracelet::analysis
