#include "output/output_options.hpp"

#include <filesystem>
#include <stdexcept>

#include "common/console.hpp"
#include "common/options.hpp"
#include "output/trace_output.hpp"

namespace tracelet::cli {

void output_options::declare(option_list& options) {
  std::vector<std::string> names;
  std::string suffixes;
  for (output_format const& format : output_formats) {
    names.emplace_back(format.suffix);
    suffixes += join({" .", format.suffix});
  }
  options.value({"-o,--output", "OUT",
                 "A file ending in" + suffixes + ", then maybe .gz; or - for stdout", true},
                path_into(path_));
  options.value({"--format", "SUFFIX", "Write this format, whatever OUT ends in"},
                choice_into(format_, names));
}

std::string_view output_options::suffix() const {
  return format_of(!format_.empty() ? "." + format_ : path_ == "-" ? ".json" : path_).suffix;
}

void output_options::require_other_than(run_files const& run) const {
  for (std::string const& input : run.paths()) {
    std::error_code ignored;
    if (input == "-" || !std::filesystem::is_regular_file(input, ignored)) continue;
    if (std::filesystem::equivalent(input, path_, ignored)) {
      throw std::invalid_argument(path_ + ": this is an input; choose another name for the output");
    }
  }
}

void output_options::write(std::function<void(event_sink&)> const& fill, time_window window) const {
  bool const to_stdout = path_ == "-";
  output_format const& format = format_of(join({".", suffix()}));
  trace_output out = to_stdout ? trace_output(standard_output(), format, window)
                               : trace_output(path_, format, window);
  fill(out.events());
  print_notes(to_stdout ? "standard output" : path_, out.commit());
}

}  // namespace tracelet::cli
