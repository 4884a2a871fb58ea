#include "analysis/import/runs/trace_input.hpp"

#include "analysis/import/bytes/archive_folder.hpp"
#include "analysis/import/formats.hpp"
#include "analysis/import/runs/file_names.hpp"
#include "analysis/import/runs/part_joiner.hpp"

namespace tracelet::analysis {

trace_input::trace_input(run_files files, listener& out, passes count)
    : files_(std::move(files)), out_(&out) {
  if (count == passes::one || is_regular(files_)) return;
  auto copy = std::make_unique<spooled_trace>();
  read(*copy);
  copy_ = std::move(copy);
}

bool trace_input::is_regular(run_files const& files) {
  std::error_code ignored;
  std::string const& last = files.paths().back();
  return last != "-" && std::filesystem::is_regular_file(archive_folder::file_of(last), ignored);
}

void trace_input::read(event_sink& sink, read_options const& options) {
  if (copy_) return copy_->replay(sink);
  for (auto& note : noting_losses(sink, [&](event_sink& to) { return read_files(to, options); })) {
    if (std::count(notes_.begin(), notes_.end(), note) == 0) notes_.push_back(std::move(note));
  }
}

void trace_input::tell(trace_notes const& more) {
  for (; told_ < notes_.size(); ++told_) out_->notes(files_.name(), {notes_[told_]});
  out_->notes(files_.name(), more);
}

trace_notes trace_input::read_file(std::string const& path, event_sink& sink,
                                   read_options options) const {
  std::error_code error;
  auto const archive = archive_folder::find(path);
  std::uintmax_t const size =
      archive ? archive->size_of(path) : std::filesystem::file_size(path, error);
  if (size == 0 && is_named_as_journal(path)) {  // its program was killed as it made the file
    trace_info const info{.details = {&unfinished_run, 1}};
    sink.start(info);
    sink.finish(info);
    return {};
  }
  options.on_progress = out_->progress(error ? 0 : size);
  options.now_ns = now_ns_;
  return read_part(path, sink, options);
}

trace_notes trace_input::read_files(event_sink& sink, read_options const& options) const {
  std::vector<std::string> const& paths = files_.paths();
  if (paths.size() == 1) return read_file(paths[0], sink, options);
  trace_notes notes;
  part_joiner joiner(sink);
  // The program may have removed its oldest files meanwhile.
  auto path = std::find_if(paths.begin(), paths.end() - 1, [](std::string const& each) {
    std::error_code ignored;
    return std::filesystem::exists(archive_folder::file_of(each), ignored);
  });
  for (; path != paths.end(); ++path) {
    for (std::string const& note : read_file(*path, joiner, options))
      notes.push_back(fmt::format("{}: {}", *path, note));
  }
  joiner.end();
  return notes;
}

}  // namespace tracelet::analysis
