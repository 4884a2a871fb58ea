#pragma once

#include "analysis/export/trace/trace_target.hpp"
#include "common/subcommand.hpp"

namespace tracelet::cli {

/// -o and --format, for a subcommand that writes a trace.
class output_options {
 public:
  void declare(option_list& options);
  /// Throws if OUT names no format.
  trace_target target(std::string_view suffix_for_stdout = "json") const;

  std::string const& path() const noexcept { return path_; }

 private:
  std::string path_, format_;
};

}  // namespace tracelet::cli
