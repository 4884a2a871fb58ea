#include <algorithm>
#include <memory>
#include <stdexcept>
#include <tracelet/stats/totals_table.hpp>

#include "common/console.hpp"
#include "common/options.hpp"
#include "common/shared_rows.hpp"
#include "input/input.hpp"
#include "input/span_filter.hpp"
#include "summary/rank_spread.hpp"
#include "summary/sample_rows.hpp"
#include "summary/summary_tables.hpp"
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
    runs_ = runs_at(files_);
    if (int{tree_} + int{counters_} + int{samples_} > 1)
      throw std::invalid_argument("choose one of --tree and --counters, or --samples");
    std::vector<table> tables = {samples_    ? samples()
                                 : counters_ ? counters()
                                 : tree_     ? tree()
                                             : totals()};
    if (format_.for_people() && !open_.empty()) {
      tables.push_back(make_table("open", "Still open at the end, outermost first", open_));
      tables.back().footnote =
          "These times run only to the trace's last event. A scope that hung was open for longer.";
    } else {
      for (open_row const& row : open_) {
        print_note(join({"still open at the end on thread ", row.thread, ": ", row.name}));
      }
    }
    format_.print(tables);
    return done;
  }

 private:
  void read(std::function<void(traced_run const&)> const& visit) {
    for_each_run(runs_, selection_.reading(), [&](traced_run const& run) {
      add_open_rows(open_, run.spans);
      visit(run);
    });
  }

  table totals() {
    order_.check<summary_row, rank_row>();
    span_groups groups;
    read([&](traced_run const& run) {
      groups.add(run.spans);
      ranks_.add(run.spans, run.files.paths()[0], runs_.size() == 1);
    });
    for (std::string const& note : groups.notes()) print_note(note);
    std::vector<span_group const*> const ranking = groups.ranking();
    place_times const wholes = groups.wholes();
    auto const make = [&](std::size_t from, std::size_t to) {
      return rows_of(std::span(ranking).subspan(from, to - from), wholes, groups.grain_ns());
    };
    table result = order_.take(ranking.size(), make, "self");
    result.place_mark("device", std::any_of(groups.begin(), groups.end(), [](span_group const& g) {
                        return g.place == span_place::device;
                      }));
    result.footnote = "Percentiles are exact.";
    if (ranks_.rank_count() > 1) {
      result.footnote += join(
          {" The rank columns compare the totals of ", decimal(ranks_.rank_count()), " ranks."});
    }
    if (result.has_mark("too_short")) result.footnote += join({" ", too_short_legend});
    if (result.has_mark("device"))
      result.footnote += " [device]: its share is of all GPU streams' time.";
    return result;
  }

  table rows_of(std::span<span_group const* const> groups, place_times const& wholes,
                double grain_ns) const {
    std::vector<summary_row> rows;
    std::vector<rank_row> spreads;
    for (span_group const* group : groups) {
      rows.push_back(make_summary_row(*group, wholes, grain_ns));
      if (ranks_.rank_count() > 1) spreads.push_back(ranks_.row(group->name, group->place));
    }
    table result = make_table("spans", "", rows);
    if (ranks_.rank_count() > 1) result.append_columns(make_table("", "", spreads));
    return result;
  }

  table tree() {
    order_.check<tree_row>();
    call_tree calls;
    read([&](traced_run const& run) { calls.add(run.spans); });
    table result = make_table("tree", "", tree_rows(calls, format_.for_people()));
    bool const has_device = result.has_mark("device");
    result.select(calls.depth_first(order_.ranking(result, "total"), order_.top()));
    result.place_mark("device", has_device);
    return result;
  }

  table samples() {
    order_.check<sample_row>();
    run_reading how = selection_.reading();
    how.with_details = true;
    bool const is_whole = is_whole_trace(how.selection);
    sample_rows counts;
    for_each_run(runs_, how, [&](traced_run const& run) { counts.add(run, is_whole); });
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
      counter_table samples(selection_.get());
      read_input(run, samples, {.needed_args = std::vector<std::string>()});
      add_counter_rows(rows, samples);
    }
    if (rows.empty()) print_note("there are no counter samples");
    table result = make_table("counters", "", rows);
    order_.apply(result, "name");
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
