#pragma once

#include "analysis/queries/diff/comparison.hpp"
#include "analysis/queries/diff/pairing.hpp"
#include "analysis/queries/row_types.hpp"
#include "common/options.hpp"

namespace tracelet::cli {

/// --paired and --min-share.
class comparison_options {
 public:
  void declare(option_list& options) {
    options.flag("--paired", "The runs were made in turns: compare each with its partner",
                 rules.is_paired);
    options.value({"--min-share", "PERCENT", "Ignore names with less than this share of the time"},
                  percent_into(rules.least_share_percent, 100));
  }

  /// Those that are set, each behind a space.
  std::string text() const {
    return fmt::format("{}{}", rules.is_paired ? " --paired" : "",
                       rules.least_share_percent != 0
                           ? " --min-share " + readable_text(rules.least_share_percent)
                           : "");
  }

  comparison_rules rules;
};

}  // namespace tracelet::cli
