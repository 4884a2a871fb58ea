#include <filesystem>
#include <tracelet/analysis/read_trace.hpp>
#include <tracelet/platform/file.hpp>

#include "analysis/export/merge/merge.hpp"

namespace tracelet::analysis {

namespace {

/// Where a file came from.
class file_origin final : event_sink {
 public:
  /// It leaves a pipe unread.
  explicit file_origin(std::string const& path) {
    std::error_code ignored;
    if (path == "-" || platform::is_stream(path.c_str()) ||
        !std::filesystem::is_regular_file(path, ignored) ||
        std::filesystem::is_empty(path, ignored)) {
      return;
    }
    try {
      read_trace(path, *this);
    } catch (trace_error const&) {
      // It is a table or folded stacks, or else a damaged trace, which has shown some events.
    }
  }

  bool is_trace = false;
  std::vector<std::string> merged_from;  // empty unless a merge wrote it

 private:
  void write(event const& /*e*/) override { is_trace = true; }

  // In Perfetto's format the details are flat, as in "merged.0.file".
  void finish(trace_info const& info) override {
    is_trace = true;
    int depth = 0;
    bool is_of_merge = false;
    for (field const& f : info.details) {
      if (depth == 0) is_of_merge = f.key == "merged" || f.key.starts_with("merged.");
      if (is_of_merge && (f.key == "file" || f.key.ends_with(".file")))
        merged_from.emplace_back(f.text);
      if (is_group(f)) ++depth;
      if (f.kind == field_kind::close) --depth;
    }
  }
};

}  // namespace

void require_no_input_at(std::string const& output, std::vector<run_files> const& runs) {
  file_origin const earlier(output);
  if (!earlier.is_trace) return;
  auto const is_source = [&](run_files const& run) {
    return std::ranges::count(earlier.merged_from, run.paths()[0]) != 0;
  };
  if (std::ranges::any_of(runs, is_source)) return;
  // The inputs may be merged traces themselves, as those of `record` are.
  if (!earlier.merged_from.empty() && file_origin(runs[0].paths()[0]).merged_from.empty()) return;
  throw std::invalid_argument(output +
                              ": this looks like an input, such as one rank's trace; choose "
                              "another name for the output, or remove the file");
}

}  // namespace tracelet::analysis
