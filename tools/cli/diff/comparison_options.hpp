#pragma once

#include "analysis/queries/diff/comparison.hpp"
#include "analysis/queries/diff/pairing.hpp"
#include "analysis/queries/row_types.hpp"
#include "common/options.hpp"

namespace tracelet::cli {

/// --paired and --min-share.
class comparison_options {
 public:
  void declare_pairs(option_list& options) {
    options.flag("--paired", "The runs were made in turns: compare each with its partner",
                 rules.is_paired);
  }

  void declare_share(option_list& options) {
    options.value({"--min-share", "PERCENT", "Ignore names with less than this share of the time"},
                  [this](std::string const& text) {
                    percent_into(rules.least_share_percent.emplace(), 100)(text);
                  });
  }

  /// Those that are set, each behind a space.
  std::string text() const {
    return fmt::format("{}{}", rules.is_paired ? " --paired" : "",
                       rules.least_share_percent
                           ? " --min-share " + readable_text(*rules.least_share_percent)
                           : "");
  }

  comparison_rules rules;
};

}  // namespace tracelet::cli
