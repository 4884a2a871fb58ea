#include <algorithm>
#include <memory>
#include <stdexcept>

#include "common/console.hpp"
#include "common/options.hpp"
#include "common/shared_rows.hpp"
#include "common/summarize.hpp"
#include "input/input.hpp"
#include "summary/rank_spread.hpp"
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
    order_.declare(options);
    format_.declare(options);
  }

  exit_status run() override {
    runs_ = runs_at(files_);
    if (tree_ && counters_) throw std::invalid_argument("choose one of --tree and --counters");
    std::vector<table> tables = {counters_ ? counters() : tree_ ? tree() : totals()};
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
  void read_spans(run_files const& run, span_table& spans) {
    read_input(run, spans, spans.needed_input());
    print_notes(run.name(), spans.notes());
    add_open_rows(open_, spans);
  }

  table totals() {
    order_.check<summary_row, rank_row>();
    trace_summary const summary =
        summarize(runs_, selection_.get(), [this](run_files const& run, span_table& spans) {
          read_spans(run, spans);
          ranks_.add(spans, run.paths()[0]);
        });
    for (std::string const& note : summary.notes()) {
      if (note != saturated_note) print_note(note);  // that goes with any table
    }
    std::vector<summary_row> const rows = summary_rows(summary);
    table result = make_table("spans", "", rows);
    result.footnote = "Percentiles are exact.";
    if (ranks_.rank_count() > 1) add_rank_columns(result, rows);
    order_.apply(result, "self");
    std::size_t const flag = *result.find("too_short");
    if (std::any_of(result.rows.begin(), result.rows.end(),
                    [flag](auto const& row) { return std::get<mark>(row[flag]).set; })) {
      result.footnote += join({" ", too_short_legend});
    }
    return result;
  }

  void add_rank_columns(table& result, std::vector<summary_row> const& rows) const {
    std::vector<rank_row> spreads;
    spreads.reserve(rows.size());
    for (summary_row const& row : rows) spreads.push_back(ranks_.row(row.name, row.async.set));
    result.append_columns(make_table("", "", spreads));
    result.footnote +=
        join({" The rank columns compare the totals of ", decimal(ranks_.rank_count()), " ranks."});
  }

  table tree() {
    order_.check<tree_row>();
    call_tree calls;
    for_each_trace(runs_, selection_.get(), [&](run_files const& run, span_table& spans) {
      read_spans(run, spans);
      calls.add(spans);
    });
    table result = make_table("tree", "", tree_rows(calls, format_.for_people()));
    result.select(calls.depth_first(order_.ranking(result, "total"), order_.top()));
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
  selection_options selection_;
  order_options order_;
  format_option format_;
  bool tree_ = false, counters_ = false;
  std::vector<open_row> open_;
  rank_spread ranks_;
};

}  // namespace

std::unique_ptr<subcommand> make_summary() { return std::make_unique<summary_command>(); }

}  // namespace tracelet::cli
