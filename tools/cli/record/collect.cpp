#include "record/collect.hpp"

#include <filesystem>

#include "../../hooks/settings.hpp"
#include "analysis/base/suffix.hpp"
#include "analysis/export/merge/merge.hpp"
#include "analysis/export/trace/convert.hpp"
#include "analysis/import/runs/find_runs.hpp"
#include "record/hooks.hpp"
#include "record/session_nodes.hpp"

namespace tracelet::cli {

void recording_options::declare(option_list& options) {
  options.flag("--operators", "Also record the operators of PyTorch, ggml and ONNX Runtime",
               operators_);
  options.flag("--shapes", "The same, with their inputs' shapes and types", shapes_);
}

void recording_options::set_environment() const {
  ::setenv("TRACELET", "on", 1);
  ::setenv("TRACELET_SIGNALS", "auto", 0);
  hook_nvtx();
  if (has_operators()) hook_operators(shapes_);
}

void recording_options::set_folder(std::string const& folder) const {
  ::setenv("TRACELET_OUTPUT", (folder + "/").c_str(), 1);
  if (has_operators()) ::setenv(hooks::folder_setting, folder.c_str(), 1);
}

bool recording_options::has_traces(std::string const& folder) {
  std::filesystem::directory_iterator const files(folder);
  return std::any_of(begin(files), end(files), [](auto const& file) {
    return is_named_as_trace(file.path().filename().string());
  });
}

std::string recording_options::lack_text() const {
  return has_operators() ? "wrote no trace"
                         : "wrote no trace. It must record an event with tracelet or NVTX, and if "
                           "its storage is "
                           "memory alone, it must not crash. Add --operators to see inside "
                           "PyTorch, llama.cpp or "
                           "ONNX Runtime";
}

void recording_options::collect(std::string const& folder, trace_target target,
                                listener& out) const {
  std::vector<run_files> const runs = runs_at({folder}, out, earlier_runs::kept);
  std::unique_ptr<event_sink> later;  // the caller's filter must see the nodes too
  if (has_operators()) {
    target.filter = [&, given = target.filter](event_sink& next) {
      if (given) later = given(next);
      return with_session_nodes(later ? *later : next, folder, shapes_);
    };
  }
  runs.size() == 1 ? convert_run(runs[0], target, {}, out)
                   : merge_runs(runs, target, {.names_programs = true}, out);
}

}  // namespace tracelet::cli
