#include <algorithm>
#include <functional>
#include <memory>
#include <stdexcept>

#include "common/console.hpp"
#include "common/options.hpp"
#include "common/summarize.hpp"
#include "diff/diff_table.hpp"
#include "diff/loss_finder.hpp"
#include "input/input.hpp"
#include "table/table_options.hpp"

namespace tracelet::cli {
namespace {

class diff_command final : public subcommand {
 public:
  help describe() const override {
    return {"diff", "What got slower or faster, with its uncertainty; a gate for CI",
            "  tracelet diff before.json after.json\n"
            "  tracelet diff main-runs/ branch-runs/ --skip 1 --fail-above 10 --format markdown"};
  }

  void declare(option_list& options) override {
    options.value({"BASE", "", "A trace, or a folder of repeated runs", true}, text_into(base_));
    options.value({"NEW", "", "The same, after the change", true}, text_into(next_));
    options.value({"--fail-above", "PERCENT",
                   "Exit with 1 if a name is this much slower, and "
                   "that is beyond noise"},
                  [this](std::string const& given) {
                    std::string_view number = trim(given);
                    if (number.ends_with('%')) number.remove_suffix(1);
                    real_into(fail_above_.emplace(), 0, 1e9)(std::string(number));
                  });
    options.flag("--allow-incomplete", "Let --fail-above judge a trace that is cut or lost events",
                 allow_incomplete_);
    selection_.declare(options);
    order_.declare(options);
    format_.declare(options);
  }

  exit_status run() override {
    order_.check<diff_row>();
    require_one_standard_input({base_, next_});
    diff_side const base = read_side(base_), next = read_side(next_);
    std::vector<name_change> const changes = compare_sides(base, next);
    if (fail_above_ && std::none_of(changes.begin(), changes.end(),
                                    [](name_change const& c) { return c.percent.has_value(); })) {
      throw trace_error(join({input_name(base_), " and ", input_name(next_),
                              " have no name in common, so there is nothing to judge"}));
    }
    std::vector<diff_row> rows;
    rows.reserve(changes.size());
    for (name_change const& c : changes) rows.push_back(make_diff_row(c, fail_above_));
    table result = make_table("diff", "", rows);
    order_.apply(result);
    if (format_.for_people()) result.footnote = legend(base.runs(), next.runs());
    format_.print(std::move(result), findings(changes));
    bool const regressed =
        std::any_of(changes.begin(), changes.end(), [this](auto const& c) { return fails(c); });
    return regressed ? found_difference : done;
  }

 private:
  bool fails(name_change const& change) const {
    return fail_above_ && is_regression(change, *fail_above_);
  }

  diff_side read_side(std::string const& where) const {
    diff_side side;
    for (run_files const& files : runs_at({where})) {
      trace_summary const run =
          summarize({files}, selection_.get(), std::bind_front(&diff_command::read_run, this));
      side.add_run(groups_of(run));
    }
    return side;
  }

  void read_run(run_files const& run, span_table& spans) const {
    spans.hide_ids();
    loss_finder losses(spans);
    read_input(run, losses, spans.needed_input());
    trace_notes notes = spans.notes();
    note_count(notes, "spans still open at the end, which look shorter than they were",
               spans.unfinished().size());
    print_notes(run.name(), notes);

    std::string_view lack = losses.found();
    if (lack.empty() && spans.spans().empty()) lack = "has no spans to compare";
    if (fail_above_ && !allow_incomplete_ && !lack.empty()) {
      throw trace_error(
          join({input_name(run.name()), ": the trace ", lack,
                ", and may look faster than it was; --allow-incomplete takes it anyway"}));
    }
  }

  static std::string legend(std::size_t base_runs, std::size_t next_runs) {
    return join(
        {"The change is that of the typical call; low to high holds it for all names at "
         "once with 95% confidence.\n",
         base_runs + next_runs > 2
             ? join({"Calls and self time are per run. Runs: ", decimal(base_runs), " base, ",
                     decimal(next_runs), " new."})
             : "With one run a side, the noise between runs is unknown; give folders of "
               "repeated runs to count it."});
  }

  /// An argument's value alone, such as "6", would say little in a sentence.
  std::string label(name_change const& change) const {
    std::string const key = selection_.get().argument;
    return key.empty() ? change.name : join({key, "=", change.name});
  }

  std::vector<std::string> findings(std::vector<name_change> const& changes) const {
    if (!fail_above_) return {};
    constexpr std::uint64_t most_named = 5;
    std::vector<std::string> lines;
    std::string named;
    std::uint64_t in_doubt = 0, unjudged = 0;
    for (name_change const& c : changes) {
      if (c.kind == change_kind::unknown) ++unjudged;
      if (fails(c)) {
        lines.push_back(join({"Regression: ", label(c), " is ",
                              readable_text(percentage{c.percent.value_or(0)}), " slower."}));
      } else if (may_be_slower(c, *fail_above_)) {
        if (in_doubt < most_named) named += join({in_doubt > 0 ? ", " : "", label(c)});
        ++in_doubt;
      }
    }
    std::string const limit = readable_text(*fail_above_) + "%";
    if (in_doubt > most_named) named += join({" and ", decimal(in_doubt - most_named), " more"});
    if (in_doubt != 0) {
      lines.push_back(join({"A slowdown above ", limit, " cannot be ruled out for ", named, "."}));
    }
    if (lines.empty()) lines = {join({"No regression above ", limit, "."})};
    note_count(lines, "Names with too few calls or runs to judge", unjudged);
    return lines;
  }

  std::string base_, next_;
  std::optional<double> fail_above_;
  bool allow_incomplete_ = false;
  selection_options selection_;
  order_options order_;
  format_option format_;
};

}  // namespace

std::unique_ptr<subcommand> make_diff() { return std::make_unique<diff_command>(); }

}  // namespace tracelet::cli
