#include "input/input.hpp"
#include <tracelet/analysis/read/loss_notes.hpp>
#include "input/part_joiner.hpp"
#include "input/window_filter.hpp"

#include <algorithm>
#include <filesystem>
#include <tracelet/analysis/read_trace.hpp>
#include <utility>

#include "common/console.hpp"
#include "input/file_marks.hpp"
#include "input/span_filter.hpp"
#include "input/spooled_trace.hpp"

namespace tracelet::cli {
namespace {

trace_notes read_with_progress(std::string const& path, event_sink& sink, read_options options) {
  std::error_code error;
  std::uintmax_t const size = std::filesystem::file_size(path, error);
  if (size == 0 && is_named_as_journal(path)) {  // its program was killed as it made the file
    trace_info const info{.details = {&unfinished_run, 1}};
    sink.start(info);
    sink.finish(info);
    return {};
  }
  progress_bar bar(error ? 0 : size);
  options.on_progress = [&bar](std::uint64_t done_size) { bar.update(done_size); };
  return read_trace(path, sink, options);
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
