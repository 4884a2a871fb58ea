#include "common/input.hpp"

#include <algorithm>
#include <filesystem>
#include <set>
#include <stdexcept>
#include <tracelet/analysis/read_trace.hpp>
#include <utility>

#include "common/console.hpp"
#include "common/spooled_trace.hpp"
#include "common/suffix.hpp"

namespace tracelet::cli {
namespace {

trace_notes read_with_progress(std::string const& path, event_sink& sink, read_options options) {
  std::error_code error;
  std::uintmax_t const size = std::filesystem::file_size(path, error);
  progress_bar bar(error ? 0 : size);
  options.on_progress = [&bar](std::uint64_t done_size) { bar.update(done_size); };
  return read_trace(path, sink, options);
}

void add_runs_in(std::string const& folder, std::vector<std::string>& runs) {
  std::error_code error;
  std::set<std::filesystem::path> traces, stems;
  for (auto const& entry : std::filesystem::directory_iterator(folder, error)) {
    std::string const name = entry.path().filename().string();
    if (name.starts_with('.') || name.ends_with(".tensors")) continue;
    if (!entry.is_directory() && is_trace_path(name)) {
      traces.insert(entry.path());
    } else {
      print_notes(entry.path().string(), {"left out, since it is not named as a trace"});
    }
  }
  if (error) throw trace_error(join({folder, ": ", error.message()}));
  if (traces.empty()) throw trace_error(folder + ": this folder holds no .json or .tracelet file");
  for (std::filesystem::path const& path : traces) {
    if (stems.insert(path.extension() == ".gz" ? path.stem().stem() : path.stem()).second) {
      runs.push_back(path.string());
    } else {
      print_notes(path.string(), {"left out, since it is named as a copy in another format"});
    }
  }
}

}  // namespace

trace_notes read_input(std::string const& path, event_sink& sink, read_options options) {
  trace_notes notes = read_with_progress(path, sink, std::move(options));
  print_notes(path, notes);
  return notes;
}

std::vector<std::string> runs_at(std::vector<std::string> const& paths) {
  std::vector<std::string> runs;
  for (std::string const& path : paths) {
    std::error_code ignored;
    if (path != "-" && std::filesystem::is_directory(path, ignored)) {
      add_runs_in(path, runs);
    } else {
      runs.push_back(path);
    }
  }
  return runs;
}

void require_one_standard_input(std::vector<std::string> const& paths) {
  if (std::count(paths.begin(), paths.end(), "-") > 1) {
    throw std::invalid_argument("standard input can be read only once");
  }
}

rereadable_input::rereadable_input(std::string path) : path_(std::move(path)) {
  std::error_code ignored;
  if (path_ != "-" && std::filesystem::is_regular_file(path_, ignored)) return;
  copy_ = std::make_shared<spooled_trace>();
  read_input(path_, *copy_);
}

void rereadable_input::read(event_sink& sink, read_options options) {
  if (copy_) return copy_->replay(sink);
  for (std::string const& note : read_with_progress(path_, sink, std::move(options))) {
    if (std::count(printed_.begin(), printed_.end(), note) != 0) continue;
    print_notes(path_, {printed_.emplace_back(note)});
  }
}

}  // namespace tracelet::cli
