#include <tracelet/stats/totals_table.hpp>

#include "analysis/import/runs/find_runs.hpp"
#include "analysis/queries/rank_spread.hpp"
#include "analysis/queries/sample_rows.hpp"
#include "analysis/queries/sampled_tree.hpp"
#include "analysis/queries/summary_rows.hpp"
#include "common/console.hpp"
#include "common/options.hpp"
#include "table/table_options.hpp"

namespace tracelet::cli {
namespace {

class summary_command final : public subcommand {
 public:
  help describe() const override {
    return {"summary", "Calls, total and self time, and percentiles for each name",
            "  tracelet summary trace.json.gz --top 20\n"
            "  tracelet summary profile.json --by arg:op_name --skip 1 --format csv\n"
            "  tracelet summary torch.json --category cpu_op,user_annotation --fold-steps --tree\n"
            "  tracelet summary trace.json --from 2s --to 2.5s --sort p99\n"
            "  tracelet summary logs/ --last 5s"};
  }

  void declare(option_list& options) override {
    options.values({"FILE", "", "Traces or folders of them, to add up; - is standard input", true},
                   files_);
    selection_.declare(options);
    options.flag("--tree", "Print the call tree; --sort and --top apply to siblings", tree_);
    options.flag("--counters", "Print the counters instead of the spans", counters_);
    options.flag("--samples", "Print the hottest functions in each span, from `record --sample`",
                 samples_);
    order_.declare(options);
    format_.declare(options);
  }

  exit_status run() override {
    runs_ = runs_at(files_, console());
    if (int{tree_} + int{counters_} + int{samples_} > 1)
      throw std::invalid_argument("choose one of --tree and --counters, or --samples");
    std::vector<table> tables = {samples_    ? samples()
                                 : counters_ ? counters()
                                 : tree_     ? tree()
                                             : totals()};
    if (format_.for_people() && !open_.empty()) {
      tables.push_back(make_table("open", "Still open at the end, outermost first", open_));
      tables.back().footnote =
          "Once its program has ended, a span that hung counts only up to the trace's last event.";
    } else {
      for (open_row const& row : open_) {
        print_note(fmt::format("still open at the end on thread {}: {}", row.thread, row.name));
      }
    }
    format_.print(tables);
    return done;
  }

 private:
  void read(std::function<void(selected_trace&)> const& visit) {
    run_reading how = selection_.reading();
    how.needs.samples = tree_;
    for_each_run(runs_, how, console(), [&](selected_trace& run) {
      add_open_rows(open_, run.spans);
      visit(run);
    });
  }

  table totals() {
    order_.check<summary_row, rank_row>();
    span_groups groups;
    read([&](selected_trace& run) {
      groups.add(run.rows);
      ranks_.add(run.rows, run.input.files().paths()[0], runs_.size() == 1);
    });
    for (std::string const& note : groups.notes()) print_note(note);
    std::vector<span_group const*> const ranking = groups.ranking();
    auto const make = [&](std::size_t from, std::size_t to) {
      return rows_of(std::span(ranking).subspan(from, to - from), groups);
    };
    table result = order_.take(ranking.size(), make, "self");
    result.place_last("device", std::any_of(groups.begin(), groups.end(), [](span_group const& g) {
                        return g.place == span_place::device;
                      }));
    result.footnote = "Percentiles are exact.";
    if (ranks_.rank_count() > 1) {
      result.footnote +=
          fmt::format(" The rank columns compare the totals of {} ranks.", ranks_.rank_count());
    }
    if (result.has_flag("too_short")) result.footnote += fmt::format(" {}", too_short_legend);
    if (result.has_flag("device"))
      result.footnote += " [device]: its share is of all GPU streams' time.";
    return result;
  }

  table rows_of(std::span<span_group const* const> groups, span_groups const& among) const {
    std::vector<summary_row> rows;
    std::vector<rank_row> spreads;
    for (span_group const* group : groups) {
      rows.push_back(make_summary_row(*group, among));
      if (ranks_.rank_count() > 1) spreads.push_back(ranks_.row(group->name, group->place));
    }
    table result = make_table("spans", "", rows);
    if (ranks_.rank_count() > 1) result.append_columns(make_table("", "", spreads));
    return result;
  }

  table tree() {
    order_.check<tree_row>();
    call_tree calls;
    read([&](selected_trace& run) { add_with_samples(calls, run.rows); });
    table result = make_table("tree", "", tree_rows(calls, format_.for_people()));
    bool const has_device = result.has_flag("device"), has_samples = result.has_flag("sampled");
    result.select(calls.depth_first(order_.ranking(result, "total"), order_.top()));
    result.place_last("device", has_device);
    result.place_last("sampled", has_samples);
    if (has_samples) result.footnote = "[sampled]: a function, whose calls are its samples.";
    return result;
  }

  table samples() {
    order_.check<sample_row>();
    run_reading how = selection_.reading();
    how.needs.samples = true;
    sample_rows counts;
    for_each_run(runs_, how, console(), [&](selected_trace& run) { counts.add(run.rows); });
    table result = make_table("samples", "", counts.rows());
    if (result.rows.empty())
      print_note("there are no samples; `tracelet record --sample` takes them");
    order_.apply(result);
    return result;
  }

  table counters() {
    order_.check<counter_row>();
    std::vector<counter_row> rows;
    for (run_files const& run : runs_) {
      trace_input input(run, console());
      trace_model const model(input,
                              {.options = selection_.get(), .spans = false, .counters = true});
      input.tell();
      for_each_counter(selection(model, selection_.get()),
                       [&](counter_row const& row, auto /*samples*/) { rows.push_back(row); });
    }
    if (rows.empty()) print_note("there are no counter samples");
    table result = make_table("counters", "", rows);
    order_.apply(result, "name");
    result.place_last("unit",
                      std::ranges::any_of(rows, [](auto const& row) { return !row.unit.empty(); }));
    return result;
  }

  std::vector<std::string> files_;
  std::vector<run_files> runs_;
  grouping_options selection_;
  order_options order_;
  format_option format_;
  bool tree_ = false, counters_ = false, samples_ = false;
  std::vector<open_row> open_;
  rank_spread ranks_;
};

}  // namespace

std::unique_ptr<subcommand> make_summary() { return std::make_unique<summary_command>(); }

}  // namespace tracelet::cli
