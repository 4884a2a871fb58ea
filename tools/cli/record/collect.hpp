#pragma once

#include "analysis/export/trace/trace_target.hpp"
#include "common/subcommand.hpp"

namespace tracelet::cli {

/// What a program is to record, and how that becomes one trace.
class recording_options {
 public:
  /// --operators and --shapes.
  void declare(option_list& options);
  bool has_operators() const noexcept { return operators_ || shapes_; }

  // These two are for the programs that start afterwards. The first is for one call.
  void set_environment() const;
  void set_folder(std::string const& folder) const;

  static bool has_traces(std::string const& folder);
  /// For a program that left none.
  std::string lack_text() const;

  void collect(std::string const& folder, trace_target target, listener& out) const;

 private:
  bool operators_ = false, shapes_ = false;
};

}  // namespace tracelet::cli
