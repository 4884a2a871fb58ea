#include "analysis/import/runs/find_runs.hpp"
#include "common/console.hpp"
#include "report/report_file.hpp"

namespace tracelet::cli {
namespace {

class report_command final : public subcommand {
 public:
  help describe() const override {
    return {"report",
            "Write one HTML page with the findings, a timeline, a flame graph and a table",
            "  tracelet report trace.json.gz -o report.html\n"
            "  tracelet report new.json --base old.json -o changes.html\n"
            "  tracelet report torch.json --category cpu_op,user_annotation -o report.html"};
  }

  void declare(option_list& options) override {
    options.values({"FILE", "", "Traces or folders of them, to add up; - is standard input", true},
                   files_);
    options.value({"-o,--output", "OUT", "A file ending in .html, or - for stdout", true},
                  path_into(path_));
    options.values({"--base", "FILE", "Colour the changes since this run, or folder of runs"},
                   base_files_);
    options.flag("--arguments", "Also put text arguments on the page", has_text_);
    comparing_.declare_pairs(options);
    comparing_.declare_share(options);
    selection_.declare(options);
  }

  exit_status run() override {
    std::vector<std::string> inputs = files_;
    inputs.insert(inputs.end(), base_files_.begin(), base_files_.end());
    require_one_standard_input(inputs);
    // To compare, a folder stands for repeated runs.
    earlier_runs const earlier = base_files_.empty() ? earlier_runs::left_out : earlier_runs::kept;
    std::vector<run_files> base_runs = runs_at(base_files_, console(), earlier),
                           runs = runs_at(files_, console(), earlier);
    if (base_runs.empty() && !comparing_.text().empty())
      throw std::invalid_argument("--paired and --min-share need --base");
    if (comparing_.rules.is_paired) pair_up(base_runs, runs);

    for (auto const* side : {&base_runs, &runs}) {
      for (run_files const& run : *side)
        inputs.insert(inputs.end(), run.paths().begin(), run.paths().end());
    }
    report_file file(path_, has_text_ ? text_arguments::shown : text_arguments::hidden);
    for (std::string const& input : inputs) {
      if (path_ != "-") require_other_file(path_, input);
    }
    file.write(base_runs, runs, selection_, comparing_);
    return done;
  }

 private:
  std::vector<std::string> files_, base_files_;
  std::string path_;
  bool has_text_ = false;
  comparison_options comparing_;
  grouping_options selection_;
};

}  // namespace

std::unique_ptr<subcommand> make_report() { return std::make_unique<report_command>(); }

}  // namespace tracelet::cli
