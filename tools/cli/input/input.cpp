#include "input/input.hpp"
#include <tracelet/analysis/read/loss_notes.hpp>
#include "input/part_joiner.hpp"
#include "input/window_filter.hpp"

#include <algorithm>
#include <filesystem>
#include <set>
#include <stdexcept>
#include <tracelet/analysis/read_trace.hpp>
#include <utility>

#include "common/console.hpp"
#include "common/suffix.hpp"
#include "input/span_filter.hpp"
#include "input/spooled_trace.hpp"

namespace tracelet::cli {
namespace {

trace_notes read_with_progress(std::string const& path, event_sink& sink, read_options options) {
  std::error_code error;
  std::uintmax_t const size = std::filesystem::file_size(path, error);
  progress_bar bar(error ? 0 : size);
  options.on_progress = [&bar](std::uint64_t done_size) { bar.update(done_size); };
  return read_trace(path, sink, options);
}

/// Compilers leave other JSON beside their traces. A trace that is damaged is not left out, so that
/// it is said.
bool is_other_json(std::string const& path) {
  struct enough {};
  struct first_event final : event_sink {
    void write(event const& /*e*/) override { throw enough(); }
  } sink;
  if (std::error_code ignored;
      has_suffix(path, "tracelet") || !std::filesystem::is_regular_file(path, ignored))
    return false;
  try {
    read_trace(path, sink, {.on_progress = [](std::uint64_t size) {
                 if (size > 4 * limits::mebibyte) throw enough();
               }});
  } catch (enough const&) {
    return false;
  } catch (trace_error const& error) {
    return std::string_view(error.what()).substr(path.size()).find(": not a trace: ") !=
           std::string_view::npos;
  }
  return false;
}

void add_runs_in(std::string const& folder, std::vector<std::string>& runs, trace_notes& notes) {
  std::error_code error;
  std::set<std::filesystem::path> traces, stems;
  for (auto const& entry : std::filesystem::directory_iterator(folder, error)) {
    std::string const name = entry.path().filename().string();
    if (name.starts_with('.') || name.ends_with(".tensors")) continue;
    if (entry.is_directory() || !is_named_as_trace(name)) {
      notes.push_back(entry.path().string() + ": left out, since it is not named as a trace");
    } else if (is_other_json(entry.path().string())) {
      notes.push_back(entry.path().string() + ": left out, since it is JSON but no trace");
    } else {
      traces.insert(entry.path());
    }
  }
  if (error) throw trace_error(join({folder, ": ", error.message()}));
  if (traces.empty())
    throw trace_error(folder +
                      ": this folder holds no .json, .pftrace or .tracelet file that is a trace");
  auto const stem_of = [](std::filesystem::path const& path) {
    return path.extension() == ".gz" ? path.stem().stem() : path.stem();
  };
  // Perfetto's format holds the least, so such a copy gives way to any other.
  std::set<std::filesystem::path> whole;
  for (std::filesystem::path const& path : traces) {
    if (may_have_tensor_file(path.string())) whole.insert(stem_of(path));
  }
  for (std::filesystem::path const& path : traces) {
    bool const gives_way = !may_have_tensor_file(path.string()) && whole.contains(stem_of(path));
    if (!gives_way && stems.insert(stem_of(path)).second) {
      runs.push_back(path.string());
    } else {
      notes.push_back(path.string() + ": left out, since it is named as a copy in another format");
    }
  }
}

std::vector<run_files> find_runs(std::vector<std::string> const& paths, trace_notes& notes) {
  std::vector<std::string> files;
  for (std::string const& path : paths) {
    if (std::error_code ignored; path != "-" && std::filesystem::is_directory(path, ignored)) {
      add_runs_in(path, files, notes);
    } else {
      files.push_back(path);
    }
  }
  return join_parts(files, notes);
}

}  // namespace

trace_notes read_quietly(run_files const& run, event_sink& sink, read_options const& options) {
  if (run.paths().size() == 1) return read_with_progress(run.name(), sink, options);
  trace_notes notes;
  loss_notes noting(sink, notes);
  part_joiner joiner(noting);
  bool has_begun = false;
  for (std::string const& path : run.paths()) {
    // The program may have removed its oldest files meanwhile.
    if (std::error_code ignored;
        !has_begun && path != run.paths().back() && !std::filesystem::exists(path, ignored))
      continue;
    has_begun = true;
    trace_notes const own = read_with_progress(path, joiner, options);
    trace_notes losses;  // these are noted once, for the whole
    note_losses(joiner.last_info(), losses);
    for (std::string const& note : own) {
      if (std::count(losses.begin(), losses.end(), note) == 0)
        notes.push_back(join({path, ": ", note}));
    }
  }
  joiner.end();
  return notes;
}

trace_notes read_input(run_files const& run, event_sink& sink, read_options const& options) {
  trace_notes notes = read_quietly(run, sink, options);
  print_notes(run.name(), notes);
  return notes;
}

void read_selected(run_files const& run, summary_options const& selection, event_sink& sink,
                   read_options const& options, std::string_view key) {
  if (is_whole_trace(selection)) return void(read_input(run, sink, options));
  rereadable_input input(run);
  trace_outline outline;
  input.read(outline, trace_outline::needed_input());
  span_filter picker(sink, selection, outline.steps, key);
  window_filter filter(picker, selection.window, outline);
  input.read(filter, options);
  print_notes(run.name(), filter.notes());
  print_notes(run.name(), picker.notes());
}

run_files one_run_at(std::string const& path) {
  trace_notes notes;
  std::vector<run_files> runs = find_runs({path}, notes);
  if (runs.size() > 1)
    throw trace_error(path + ": this is a folder of several traces; name one, or merge them");
  for (std::string const& note : notes) print_note(note);
  return std::move(runs[0]);
}

std::vector<run_files> runs_at(std::vector<std::string> const& paths) {
  require_one_standard_input(paths);
  trace_notes notes;
  std::vector<run_files> runs = find_runs(paths, notes);
  for (std::string const& note : notes) print_note(note);
  return runs;
}

void require_one_standard_input(std::vector<std::string> const& paths) {
  if (std::count(paths.begin(), paths.end(), "-") > 1) {
    throw std::invalid_argument("standard input can be read only once");
  }
}

bool rereadable_input::is_regular(run_files const& run) {
  std::error_code ignored;
  return run.paths().back() != "-" && std::filesystem::is_regular_file(run.paths().back(), ignored);
}

rereadable_input::rereadable_input(run_files run, trace_notes printed)
    : run_(std::move(run)), printed_(std::move(printed)) {
  if (is_regular(run_)) return;
  copy_ = std::make_shared<spooled_trace>();
  read_input(run_, *copy_);
}

void rereadable_input::read(event_sink& sink, read_options const& options) {
  if (copy_) return copy_->replay(sink);
  for (std::string const& note : read_quietly(run_, sink, options)) {
    if (std::count(printed_.begin(), printed_.end(), note) != 0) continue;
    print_notes(run_.name(), {printed_.emplace_back(note)});
  }
}

}  // namespace tracelet::cli
