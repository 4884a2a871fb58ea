#include "analysis/export/trace/convert.hpp"
#include "analysis/export/flat/flat_spans.hpp"
#include "analysis/export/output_file.hpp"
#include "analysis/import/runs/find_runs.hpp"
#include "common/console.hpp"
#include "common/options.hpp"
#include "output/output_options.hpp"

namespace tracelet::cli {
namespace {

class convert_command final : public subcommand {
 public:
  help describe() const override {
    return {"convert", "Write a trace, or a time window of it, in another format",
            "  tracelet convert huge.json.gz -o piece.json --from 60s --to 61s\n"
            "  tracelet convert logs/ -o recent.pftrace --last 5s\n"
            "  tracelet convert crashed.json -o recovered.pftrace\n"
            "  tracelet convert trace.json -o stacks.folded\n"
            "  tracelet convert trace.json -o events.csv.gz\n"
            "  tracelet convert trace.json -o spans.csv --flatten --skip-steps 1"};
  }

  void declare(option_list& options) override {
    options.value({"FILE", "", "A trace, or a run's folder; - is standard input", true},
                  text_into(file_));
    output_.declare(options);
    options.flag("--flatten",
                 "CSV with a row for each span: its parent, step, self time and arguments",
                 flattens_);
    selection_.declare(options);
  }

  exit_status run() override {
    summary_options const options = selection_.get();
    run_files const run = one_run_at(file_, console());
    trace_target const target = output_.target(flattens_ ? "csv" : "json");
    target.require_other_than(run, is_whole_trace(options) && run.paths().size() == 1);
    // Where a journal is read in its place, it may be an earlier run's only trace.
    if (file_ != "-" && output_.path() != "-") require_other_file(output_.path(), file_);
    if (!flattens_) {
      convert_run(run, target, options, console());
      return done;
    }
    if (target.suffix != "csv")
      throw std::invalid_argument("--flatten writes CSV, so OUT must end in .csv");
    target.write_bytes([&](byte_sink& out) {
      flat_spans spans;
      spans.add(run, options, std::nullopt, console());
      write_flat_csv(spans, out);
    });
    return done;
  }

 private:
  std::string file_;
  output_options output_;
  selection_options selection_;
  bool flattens_ = false;
};

}  // namespace

std::unique_ptr<subcommand> make_convert() { return std::make_unique<convert_command>(); }

}  // namespace tracelet::cli
