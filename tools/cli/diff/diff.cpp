#include "analysis/import/runs/find_runs.hpp"
#include "analysis/queries/diff/diff_rows.hpp"
#include "analysis/queries/diff/findings.hpp"
#include "analysis/queries/diff/side_reader.hpp"
#include "common/console.hpp"
#include "diff/comparison_options.hpp"
#include "table/table_options.hpp"

namespace tracelet::cli {
namespace {

class diff_command final : public subcommand {
 public:
  help describe() const override {
    return {"diff", "What got slower or faster, with its uncertainty; a gate for CI",
            "  tracelet diff before.json after.json\n"
            "  tracelet diff main-runs/ branch-runs/ --paired --min-share 1 --fail-above 5"};
  }

  void declare(option_list& options) override {
    options.value({"BASE", "", "A trace, or a folder of repeated runs", true}, text_into(base_));
    options.value({"NEW", "", "The same, after the change", true}, text_into(next_));
    options.value({"--fail-above", "PERCENT",
                   "Exit with 1 if a name is this much slower, and "
                   "that is beyond noise"},
                  [this](std::string const& given) {
                    percent_into(comparing_.rules.limit_percent, 1e9)(given);
                    has_limit_ = true;
                  });
    options.flag("--fail-unknown", "Exit with 1 also if the runs are too noisy to rule that out",
                 fails_unknown_);
    comparing_.declare(options);
    options.flag("--allow-incomplete", "Let --fail-above judge a trace that is cut or lost events",
                 allow_incomplete_);
    selection_.declare(options);
    order_.declare(options);
    format_.declare(options);
  }

  exit_status run() override {
    order_.check<diff_row>();
    require_one_standard_input({base_, next_});
    std::vector<run_files> base_runs = runs_at({base_}, console(), earlier_runs::kept),
                           next_runs = runs_at({next_}, console(), earlier_runs::kept);
    if (comparing_.rules.is_paired) pair_up(base_runs, next_runs);
    side_reader reader(selection_.reading(), is_gate() && !allow_incomplete_, console());
    diff_side const base = reader.read(base_runs), next = reader.read(next_runs);
    comparison const found = compare_sides(base, next, comparing_.rules);
    if (is_gate()) reader.require_something_to_judge(found, base_, next_);
    std::vector<diff_row> rows;
    rows.reserve(found.changes.size());
    for (name_change const& c : found.changes) rows.push_back(make_diff_row(c, has_limit_));
    table result = make_table("diff", "", rows);
    bool const has_device = result.has_flag("device");
    order_.apply(result);
    result.place_last("device", has_device);
    if (format_.for_people()) result.footnote = legend(base.runs(), next.runs());
    format_.print(std::move(result), findings(found));
    auto const fails = [this](name_change const& c) {
      return (has_limit_ && c.is_regression) || (fails_unknown_ && c.is_in_doubt);
    };
    return std::any_of(found.changes.begin(), found.changes.end(), fails) ? found_difference : done;
  }

 private:
  bool is_gate() const noexcept { return has_limit_ || fails_unknown_; }

  std::string legend(std::size_t base_runs, std::size_t next_runs) const {
    return fmt::format(
        "The change is that of the typical call; low to high holds it for all names at once with "
        "95% confidence.\n{}",
        base_runs + next_runs > 2
            ? fmt::format("Calls and self time are per run. Runs: {} base, {}{}", base_runs,
                          next_runs, comparing_.rules.is_paired ? " new, in pairs." : " new.")
            : "With one run a side, the noise between runs is unknown; give folders of "
              "repeated runs to count it.");
  }

  std::vector<std::string> findings(comparison const& found) const {
    // An argument's value alone, such as "6", would say little in a sentence.
    summary_options const selection = selection_.get();
    std::string const key = selection.by == group_by::step ? "step" : selection.argument;
    std::string const prefix = key.empty() ? "" : key + "=";
    std::vector<std::string> lines;
    std::uint64_t unjudged = 0;
    for (name_change const& c : found.changes) {
      if (c.percent && !c.high_percent) ++unjudged;
      if (!has_limit_ || !c.is_regression) continue;
      lines.push_back(fmt::format("Regression: {}{} is {} slower.", prefix, c.name,
                                  readable_text(percentage{c.percent.value_or(0)})));
    }
    if (is_gate()) {
      for (std::string& line :
           doubt_findings(found.changes, comparing_.rules,
                          [&](std::string const& name) { return prefix + name; }))
        lines.push_back(std::move(line));
      if (lines.empty() && has_limit_)
        lines = {
            fmt::format("No regression above {}%.", readable_text(comparing_.rules.limit_percent))};
      note_count(lines, "Names with too few calls or runs to judge", unjudged);
    }
    note_count(lines, "Names left out for their small share", found.too_small);
    return lines;
  }

  std::string base_, next_;
  bool has_limit_ = false, fails_unknown_ = false, allow_incomplete_ = false;
  comparison_options comparing_;
  grouping_options selection_;
  order_options order_;
  format_option format_;
};

}  // namespace

std::unique_ptr<subcommand> make_diff() { return std::make_unique<diff_command>(); }

}  // namespace tracelet::cli
