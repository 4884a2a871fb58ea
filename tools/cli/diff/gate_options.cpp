#include "diff/gate_options.hpp"

#include "analysis/queries/diff/findings.hpp"
#include "common/console.hpp"

namespace tracelet::cli {

void gate_options::declare(option_list& options) {
  options.value({"--fail-above", "PERCENT",
                 "Exit with 1 if a name costs this much more, and with 2 if one seems to"},
                [this](std::string const& given) {
                  percent_into(comparing.rules.limit_percent, 1e9)(given);
                  has_limit_ = true;
                });
  options.flag("--fail-unknown", "Exit with 1 also if the runs are too noisy to rule that out",
               fails_unknown_);
  comparing.declare_share(options);
  options.flag("--allow-incomplete", "Let --fail-above judge a trace that is cut or lost events",
               allow_incomplete_);
  selection.declare(options);
  order_.declare(options);
  format_.declare(options);
}

side_reader gate_options::make_reader() const {
  order_.check<diff_row>();
  return {selection.reading(), is_gate() && !allow_incomplete_, console()};
}

exit_status gate_options::conclude(comparison const& found) const {
  std::vector<diff_row> rows;
  rows.reserve(found.changes.size());
  for (name_change const& c : found.changes) rows.push_back(make_diff_row(c, has_limit_));
  table result = make_table("diff", "", rows);
  bool const has_device = result.has_flag("device");
  order_.apply(result);
  result.place_last("device", has_device);
  if (format_.for_people()) result.footnote = legend(found);
  format_.print(std::move(result), findings(found));
  auto const has = [&](limit_state state) {
    return std::ranges::count(found.changes, state, &name_change::state) != 0;
  };
  if (has_limit_ && has(limit_state::regression)) return found_difference;
  if (fails_unknown_ && (has(limit_state::open) || has(limit_state::suspect)))
    return found_difference;
  return has_limit_ && has(limit_state::suspect) ? failed : done;
}

std::string gate_options::legend(comparison const& found) const {
  std::string text =
      "The change is that of the time that a name costs; low to high holds it for all names at "
      "once with 95% confidence.\n";
  text +=
      found.base_runs + found.next_runs > 2
          ? fmt::format("Calls and times are per run. Runs: {} base, {}{}", found.base_runs,
                        found.next_runs, comparing.rules.is_paired ? " new, in pairs." : " new.")
          : "One run a side shows no noise, so only a very large change gets a verdict; "
            "`tracelet compare` makes more runs.";
  if (std::abs(found.length_ratio - 1) >= 0.005) {
    text +=
        fmt::format("\nBy their counts the new runs are {:.2f} times as long, which is no change.",
                    found.length_ratio);
  }
  return text;
}

std::vector<std::string> gate_options::findings(comparison const& found) const {
  // An argument's value alone, such as "6", would say little in a sentence.
  summary_options const options = selection.get();
  std::string const key = options.by == group_by::step ? "step" : options.argument;
  auto const label = [&](std::string const& name) {
    return key.empty() ? name : fmt::format("{}={}", key, name);
  };
  std::vector<std::string> lines;
  if (has_limit_) lines = regression_findings(found, label);
  if (is_gate()) {
    for (std::string& line : doubt_findings(found, comparing.rules, label))
      lines.push_back(std::move(line));
    if (lines.empty() && has_limit_)
      lines = {
          fmt::format("No regression above {}%.", readable_text(comparing.rules.limit_percent))};
    note_count(
        lines, "Names too small to fail the gate, for which the runs do not rule out a slowdown",
        static_cast<std::uint64_t>(std::ranges::count_if(
            found.changes, [](name_change const& c) { return c.is_in_doubt() && !c.matters; })));
  }
  note_count(lines, "Names left out for their small share", found.too_small);
  return lines;
}

}  // namespace tracelet::cli
