#include "analysis/export/trace/trace_target.hpp"

#include <fmt/format.h>

#include <tracelet/format/binary/writer.hpp>

#include "analysis/base/suffix.hpp"
#include "analysis/export/trace/chrome_writer.hpp"
#include "analysis/export/trace/csv_writer.hpp"
#include "analysis/export/trace/folded_writer.hpp"
#include "analysis/export/trace/sorted_perfetto_writer.hpp"
#include "analysis/export/trace/tensor_splitter.hpp"

namespace tracelet::analysis {
namespace {

std::unique_ptr<event_sink> make_writer(std::string_view suffix, byte_sink& out, scratch& memory,
                                        trace_notes& notes, summary_options const& options) {
  if (suffix == "json") return std::make_unique<chrome_writer>(out, memory);
  if (suffix == "pftrace") return std::make_unique<sorted_perfetto_writer>(out, memory);
  if (suffix == "tracelet") return std::make_unique<binary_writer>(out, memory);
  if (suffix == "folded") return std::make_unique<folded_writer>(out, notes, options);
  return std::make_unique<csv_writer>(out);
}

struct adding_sink final : forwarding_sink {
  adding_sink(event_sink& to, trace_target const& of) noexcept : forwarding_sink(to), target(&of) {}

  void finish(trace_info const& info) override {
    target->add_events(next(), info);
    forwarding_sink::finish(info);
  }

  trace_target const* target;
};

bool has_tensor_file(std::string_view suffix) {
  return may_have_tensor_file(fmt::format(".{}", suffix));
}

}  // namespace

std::string_view trace_suffix_of(std::string_view path) {
  for (std::string_view const suffix : trace_suffixes) {
    if (has_suffix(path, suffix)) return suffix;
  }
  throw trace_error(
      fmt::format("{}: the name must end in one of .{}", path, fmt::join(trace_suffixes, ", .")));
}

bool trace_target::is_stream() const {
  return stream != nullptr || platform::is_stream(path.c_str());
}

void trace_target::write_bytes(std::function<void(byte_sink&)> const& fill) const {
  if (stream != nullptr) return fill(*stream);
  if (path.ends_with(".gz") && !TRACELET_DETAIL_ZLIB)
    throw trace_error(path + ": this build cannot compress");
  output_file file(path);
  require_written(file.result());
  fill(file);
  require_written(file.commit());
}

void trace_target::write(std::function<void(event_sink&)> const& fill,
                         summary_options const& options, listener& out) const {
  trace_notes notes;
  write_bytes([&](byte_sink& bytes) {
    scratch memory;
    std::unique_ptr<event_sink> const writer = make_writer(suffix, bytes, memory, notes, options);
    // Only a trace that can be read again has use for a side file. Where there is no place for one,
    // the binary format holds the data itself.
    bool const has_side = has_tensor_file(suffix) && !is_stream();
    tensor_splitter tensors(*writer, has_side ? std::optional(path) : std::nullopt);
    event_sink& events = has_side || suffix != "tracelet" ? tensors : *writer;
    adding_sink adding(events, *this);
    event_sink& whole = add_events ? adding : events;
    filter ? fill(*filter(whole)) : fill(whole);

    if (memory.exhausted()) throw std::bad_alloc();
    if (stream == nullptr) require_written(static_cast<output_file&>(bytes).result());
    require_written(tensors.commit());  // first, so that whoever sees the trace finds its data
    if (tensors.left_out()) notes.emplace_back("the tensors' data is left out");
  });
  out.notes(stream != nullptr ? "standard output" : path, notes);
}

void trace_target::require_other_than(run_files const& run, bool is_whole_copy) const {
  if (stream != nullptr) return;
  auto const side_of = [](std::string const& trace) {
    return std::string(tensor_file_path(trace).view());
  };
  for (std::string const& input : run.paths()) {
    std::string const file = input == "-" ? "/dev/stdin" : input;
    require_other_file(path, file);
    if (input != "-") require_other_file(path, side_of(input));
    if (!has_tensor_file(suffix)) continue;
    require_other_file(side_of(path), file);
    if (input != "-" && !is_whole_copy) require_other_file(side_of(path), side_of(input));
  }
}

}  // namespace tracelet::analysis
