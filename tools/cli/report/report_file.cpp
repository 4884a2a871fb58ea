#include "report/report_file.hpp"

#include "analysis/base/suffix.hpp"
#include "analysis/export/report/report_data.hpp"
#include "common/console.hpp"
#include "report/page.hpp"

namespace tracelet::cli {

report_file::report_file(std::string const& path, text_arguments text) : text_(text) {
  if (path == "-") return;
  // Or "-o *.json" would replace a trace.
  if (!has_suffix(path, "html") && !has_suffix(path, "htm"))
    throw std::invalid_argument(path + ": the name must end in .html");
  require_written(file_.emplace(path).result());
}

void report_file::write(std::vector<run_files> const& base_runs, std::vector<run_files> const& runs,
                        grouping_options const& selection, comparison_options const& comparing) {
  run_reading how = selection.reading();
  how.for_comparison = !base_runs.empty();
  report_source const base = report_source::of_base(base_runs, how, console()),
                      now = report_source::of(runs, how, text_, console());
  byte_sink& out = file_ ? *file_ : standard_output();
  std::string const options(trim(selection.text() + comparing.text()));
  std::string const data = report_data(now, base, comparing.rules, options).json();
  for (char const* const part : page_before_data) out.write(part);
  out.write(data);
  for (char const* const part : page_after_data) out.write(part);
  if (file_) require_written(file_->commit());
}

}  // namespace tracelet::cli
