#include "analysis/import/runs/find_runs.hpp"
#include "analysis/queries/operator_tables.hpp"
#include "common/console.hpp"
#include "common/options.hpp"
#include "table/table_options.hpp"

namespace tracelet::cli {
namespace {

class ops_command final : public subcommand {
 public:
  help describe() const override {
    return {"ops", "Time by node, operator, provider and GPU kernel",
            "  tracelet ops onnxruntime_profile.json --skip-runs 1\n"
            "  tracelet ops onnxruntime_profile.json --table operators --format csv"};
  }

  void declare(option_list& options) override {
    options.value({"FILE", "", "A trace, or a folder of rotated files; - is standard input", true},
                  text_into(file_));
    options.value({"--table", "TABLE",
                   "Only nodes, top-nodes, operators, providers, kernels or kernel-operators"},
                  choice_into(table_, {"nodes", "top-nodes", "operators", "providers", "kernels",
                                       "kernel-operators"}));
    options.value({"--by", "KEY", "A row for each operator and shape, or value of arg:KEY"},
                  text_into(by_));
    options.value({"--threshold", "RATIO", "Hide smaller top nodes and kernels (default 0.01)"},
                  real_into(threshold_, 0, 1));
    options.flag("--kernel-time-only", "Leave fences out of the node tables", kernel_time_only_);
    options.value({"--skip-runs", "N", "Leave out the first N runs, as warm-up"},
                  count_into(skip_runs_));
    selection_.declare(options);
    format_.declare(options);
  }

  exit_status run() override {
    summary_options options = selection_.get();
    if (!by_.empty()) operator_spans::split_by(by_, options);
    if (!by_.empty() && table_.empty()) table_ = "operators";
    trace_input input(one_run_at(file_, console()), console());
    trace_model const model(input, device_work::needs(options));
    input.tell();
    operator_spans const spans(model, options, skip_runs_);
    input.tell(spans.notes());

    operator_tables const views(spans);
    std::vector<table> tables = {
        make_table("nodes", "Nodes in run order", views.nodes(kernel_time_only_)),
        make_table("top-nodes", "Top nodes", views.top_nodes(kernel_time_only_, threshold_)),
        make_table("operators", "By operator", views.operators()),
        make_table("providers", "By provider and operator", views.providers()),
        make_table("kernels", "Top GPU kernels", views.top_kernels(threshold_)),
        make_table("kernel-operators", "GPU kernel time by operator", views.kernels_by_operator())};
    bool const has_rows = !tables.front().rows.empty() || !tables.back().rows.empty();
    bool const no_gpu = tables.back().rows.empty() && format_.for_people();
    bool const repeats = !spans.has_nodes() && format_.for_people();
    std::erase_if(tables, [&](table const& t) {
      if (!table_.empty()) return t.key != table_;
      return t.key.starts_with("kernel") ? no_gpu : repeats && t.key != "operators";
    });
    if (has_rows && tables.front().rows.empty()) input.tell({"that table has no rows"});
    format_.print(tables);
    return done;
  }

 private:
  std::string file_, table_, by_;
  double threshold_ = 0.01;
  bool kernel_time_only_ = false;
  std::uint64_t skip_runs_ = 0;
  selection_options selection_;
  format_option format_;
};

}  // namespace

std::unique_ptr<subcommand> make_ops() { return std::make_unique<ops_command>(); }

}  // namespace tracelet::cli
