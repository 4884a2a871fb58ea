#pragma once

#include "analysis/export/output_file.hpp"
#include "analysis/queries/span_arguments.hpp"
#include "diff/comparison_options.hpp"

namespace tracelet::cli {

/// Where a report goes. It is opened at once, since a bad path is better refused before a long
/// wait.
class report_file {
 public:
  /// "-" is standard output.
  explicit report_file(std::string const& path, text_arguments text = text_arguments::hidden);

  /// Without `base_runs`, nothing is compared.
  void write(std::vector<run_files> const& base_runs, std::vector<run_files> const& runs,
             grouping_options const& selection, comparison_options const& comparing);

 private:
  std::optional<output_file> file_;
  text_arguments text_;
};

}  // namespace tracelet::cli
