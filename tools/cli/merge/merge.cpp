#include <filesystem>

#include "analysis/base/ranks.hpp"
#include "analysis/export/merge/merge.hpp"
#include "analysis/import/runs/find_runs.hpp"
#include "common/console.hpp"
#include "common/options.hpp"
#include "output/output_options.hpp"

namespace tracelet::cli {
namespace {

class merge_command final : public subcommand {
 public:
  help describe() const override {
    return {"merge", "Put the traces of many ranks or processes on one timeline",
            "  tracelet merge trace-*-rank*.json.gz -o job.pftrace\n"
            "  tracelet merge host1.json host2.json -o job.json --align barrier"};
  }

  void declare(option_list& options) override {
    options.values({"FILE", "", "Traces or folders of them; - is standard input", true}, files_);
    output_.declare(options);
    options.is_followed("--output", inputs_follow_);
    window_.declare(options);
    options.value({"--align", "NAME", "Align by the first instant or span's end of this name"},
                  [this](std::string const& given) { rules_.marker = given; });
    options.flag("--keep-pids", "Give no process a new id, so that the ids match those in logs",
                 rules_.keeps_pids);
  }

  exit_status run() override {
    rules_.window = window_.get();
    std::vector<run_files> const runs = runs_at(files_, console());
    trace_target const target = output_.target();
    for (run_files const& run : runs) target.require_other_than(run);
    if (inputs_follow_ || rank_in_name(std::filesystem::path(output_.path()).filename().string())) {
      require_no_input_at(output_.path(), runs);
    }
    merge_runs(runs, target, rules_, console());
    return done;
  }

 private:
  merge_rules rules_;
  std::vector<std::string> files_;
  bool inputs_follow_ = false;

  window_options window_;

  output_options output_;
};

}  // namespace

std::unique_ptr<subcommand> make_merge() { return std::make_unique<merge_command>(); }

}  // namespace tracelet::cli
