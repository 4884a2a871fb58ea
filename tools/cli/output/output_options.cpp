#include "output/output_options.hpp"

#include <fmt/format.h>

#include "common/console.hpp"
#include "common/options.hpp"

namespace tracelet::cli {

void output_options::declare(option_list& options) {
  options.value({"-o,--output", "OUT",
                 fmt::format("A file ending in .{}, then maybe .gz; or - for stdout",
                             fmt::join(trace_suffixes, " .")),
                 true},
                path_into(path_));
  options.value({"--format", "SUFFIX", "Write this format, whatever OUT ends in"},
                choice_into(format_, {std::begin(trace_suffixes), std::end(trace_suffixes)}));
}

trace_target output_options::target(std::string_view suffix_for_stdout) const {
  std::string_view const suffix = !format_.empty() ? trace_suffix_of("." + format_)
                                  : path_ == "-"   ? suffix_for_stdout
                                                   : trace_suffix_of(path_);
  return {path_, suffix, path_ == "-" ? &standard_output() : nullptr};
}

}  // namespace tracelet::cli
