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

std::string_view output_options::suffix(std::string const& for_stdout) const {
  return format_of(!format_.empty() ? "." + format_ : path_ == "-" ? for_stdout : path_).suffix;
}

void output_options::require_other_than(run_files const& run, bool is_whole_copy) const {
  if (path_ == "-") return;
  auto const side_of = [](std::string const& path) {
    return std::string(tensor_file_path(path).view());
  };
  for (std::string const& input : run.paths()) {
    std::string const file = input == "-" ? "/dev/stdin" : input;
    require_other_file(path_, file);
    if (input != "-") require_other_file(path_, side_of(input));
    if (!may_have_tensor_file(join({".", suffix()}))) continue;
    require_other_file(side_of(path_), file);
    if (input != "-" && !is_whole_copy) require_other_file(side_of(path_), side_of(input));
  }
}

void output_options::write(std::function<void(event_sink&)> const& fill,
                           summary_options const& selection) const {
  bool const to_stdout = path_ == "-";
  output_format const& format = format_of(join({".", suffix()}));
  trace_output out = to_stdout ? trace_output(standard_output(), format, selection)
                               : trace_output(path_, format, selection);
  struct adding_sink final : forwarding_sink {
    adding_sink(event_sink& to, event_adder const& adder) noexcept
        : forwarding_sink(to), add(&adder) {}
    void finish(trace_info const& info) override {
      (*add)(next(), info);
      forwarding_sink::finish(info);
    }
    event_adder const* add;
  } adding(out.events(), add_);
  fill(add_ ? adding : out.events());
  print_notes(to_stdout ? "standard output" : path_, out.commit());
}

void output_options::write_bytes(std::function<void(byte_sink&)> const& fill) const {
  if (path_ == "-") return fill(standard_output());
  output_file file(path_);
  require_written(file.result());
  fill(file);
  require_written(file.commit());
}

}  // namespace tracelet::cli
