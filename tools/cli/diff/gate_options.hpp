#pragma once

#include "analysis/queries/diff/side_reader.hpp"
#include "diff/comparison_options.hpp"
#include "table/table_options.hpp"

namespace tracelet::cli {

/// All options that `diff` and `compare` share, and what they print.
class gate_options {
 public:
  void declare(option_list& options);

  /// Throws if the options are wrong, which is better done before a long wait.
  side_reader make_reader() const;
  bool is_gate() const noexcept { return has_limit_ || fails_unknown_; }

  exit_status conclude(comparison const& found) const;

  comparison_options comparing;
  grouping_options selection;

 private:
  std::string legend(comparison const& found) const;
  std::vector<std::string> findings(comparison const& found) const;

  bool has_limit_ = false, fails_unknown_ = false, allow_incomplete_ = false;
  order_options order_;
  format_option format_;
};

}  // namespace tracelet::cli
