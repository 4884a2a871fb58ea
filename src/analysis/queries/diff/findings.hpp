#pragma once

#include <fmt/core.h>

#include "analysis/queries/diff/diff_rows.hpp"

// A comparison in sentences.
namespace tracelet::analysis {

using name_label = std::function<std::string(std::string const&)>;

/// The first few of the names that are wanted. Empty if none is.
inline std::string names_text(comparison const& found, name_label const& label,
                              std::predicate<name_change const&> auto is_wanted) {
  constexpr std::uint64_t most = 5;
  std::string named;
  std::uint64_t count = 0;
  for (name_change const& c : found.changes) {
    if (is_wanted(c) && count++ < most)
      named += fmt::format("{}{}", count > 1 ? ", " : "", label(c.name));
  }
  return count > most ? fmt::format("{} and {} more", named, count - most) : named;
}

/// What a change costs or saves.
inline std::string cost_text(name_change const& c, double steps) {
  double const size_ns = std::abs(c.cost_ns);
  std::string run = readable_text(rounded_time(size_ns)) + " a run";
  if (steps <= 1) return run;
  return fmt::format("{}, or {} a step", run, readable_text(rounded_time(size_ns / steps)));
}

/// Of a name that stands out, or is a suspect.
inline std::string change_text(name_change const& c, double steps, name_label const& label) {
  std::string const name = label(c.name), cost = cost_text(c, steps);
  if (c.kind == change_kind::removed) return fmt::format("{} is gone. It cost {}.", name, cost);
  if (!c.percent) return fmt::format("{} is new. It costs {}.", name, cost);
  std::string const size = readable_text(percentage{std::abs(*c.percent)});
  if (!c.stands_out())
    return fmt::format("{} seems {} slower, which would cost {}.", name, size, cost);
  return fmt::format("{} is {} {}. That is due to {}, and {} {}.", name, size, name_of(c.kind),
                     reason_text(c), c.cost_ns > 0 ? "costs" : "saves", cost);
}

/// The names where the time arose come first. Their parents get one line.
inline std::vector<std::string> regression_findings(comparison const& found,
                                                    name_label const& label) {
  auto const is_origin = [](name_change const& c) {
    return c.state == limit_state::regression && c.reason != change_reason::inside;
  };
  bool const has_origin = std::ranges::any_of(found.changes, is_origin);
  std::vector<std::string> lines;
  for (name_change const& c : found.changes) {
    if (has_origin ? is_origin(c) : c.state == limit_state::regression)
      lines.push_back("Regression: " + change_text(c, found.steps, label));
  }
  std::string const parents = names_text(found, label, [&](name_change const& c) {
    return has_origin && c.state == limit_state::regression && !is_origin(c);
  });
  if (!parents.empty())
    lines.push_back(fmt::format("Slower through the spans inside: {}.", parents));
  return lines;
}

/// Which names may hide a slowdown above the limit, and what would settle it. Empty if none does.
inline std::vector<std::string> doubt_findings(comparison const& found,
                                               comparison_rules const& rules,
                                               name_label const& label) {
  auto const names_in = [&](limit_state state) {
    return names_text(found, label,
                      [=](name_change const& c) { return c.matters && c.state == state; });
  };
  std::string const suspects = names_in(limit_state::suspect), open = names_in(limit_state::open);
  std::string const limit = readable_text(rules.limit_percent);
  std::vector<std::string> lines;
  if (!suspects.empty())
    lines.push_back(fmt::format(
        "The runs suggest a slowdown above {1}% for {0}, but do not settle it.", suspects, limit));
  if (!open.empty())
    lines.push_back(fmt::format("A slowdown above {}% cannot be ruled out for {}.", limit, open));
  std::size_t runs = 0, hopeless = 0;
  for (name_change const& c : found.changes) {
    if (!c.matters || c.state != (suspects.empty() ? limit_state::open : limit_state::suspect))
      continue;
    runs = std::max(runs, c.runs_needed.value_or(0));
    if (!c.runs_needed) ++hopeless;
  }
  if (runs != 0) {
    std::size_t const more = runs - std::min(found.base_runs, found.next_runs);
    lines.push_back(fmt::format("About {} more {}{} {} would settle {}", more,
                                rules.is_paired ? "pair" : "run", more == 1 ? "" : "s",
                                rules.is_paired ? "of runs" : "a side",
                                hopeless == 0 ? "it." : "some of it."));
  }
  if (hopeless != 0) {
    lines.push_back(
        fmt::format("Names too short for the clock, or too noisy for {} runs: {}. --min-share "
                    "leaves out small ones.",
                    name_change::most_runs, hopeless));
  }
  return lines;
}

}  // namespace tracelet::analysis
