// Tells a file's format by its first bytes, and hands it to that format's reader.

#include <filesystem>
#include <fstream>
#include <iostream>
#include <sstream>
#include <tracelet/platform/binary_mode.hpp>

#include "analysis/base/times.hpp"
#include "analysis/import/binary/reader.hpp"
#include "analysis/import/bytes/archive_folder.hpp"
#include "analysis/import/bytes/unpacking.hpp"
#include "analysis/import/formats.hpp"
#include "analysis/import/memory/image_search.hpp"
#include "analysis/import/memory/mapped_reader.hpp"
#include "analysis/import/tensor_file_reader.hpp"

namespace tracelet::analysis {
namespace {

struct info_taker final : forwarding_sink {
  using forwarding_sink::forwarding_sink;

  void start(trace_info const& read) override {
    has_started = true;
    forwarding_sink::start(read);
  }
  void write_leaves(leaves row) override { next().write_leaves(row); }
  void finish(trace_info const& read) override {
    info = stored_info(read);
    forwarding_sink::finish(read);
  }

  stored_info info;
  bool has_started = false;
};

/// A protobuf trace is packets, each a 0x0A and a size. That is also a line feed, but JSON holds no
/// bytes below a tab.
bool looks_like_protobuf(std::string_view start) noexcept {
  start = start.substr(0, 256);
  return start.starts_with('\n') &&
         std::any_of(start.begin(), start.end(), [](unsigned char c) { return c < '\t'; });
}

void refuse_other_formats(std::string_view start) {
  if (start.starts_with(tensor_file_magic))
    refuse_at(0, "this is only the data of a trace's tensors; give the trace beside it");
  // XPlane is protobuf too, and starts with the name of a plane.
  if (looks_like_protobuf(start) &&
      (contains(start.substr(0, 32), "/host:") || contains(start.substr(0, 32), "/device:"))) {
    refuse_at(0,
              "this is an XPlane profile of JAX or TensorFlow; give the .trace.json.gz that JAX "
              "writes beside it");
  }
}

void read_binary_source(byte_source& source, event_sink& sink, trace_notes& notes) {
  try {
    if (auto const damage = read_binary(pull_from(source), sink))
      notes.push_back(
          fmt::format("reading stopped at byte {}: {}", damage->offset(), damage->what()));
  } catch (binary_error const& error) {
    refuse_at(error.offset(), error.what());
  }
}

/// A file that is packed, or cannot seek, is held in memory.
void read_mapped_source(byte_source& source, event_sink& sink, std::int64_t from_ns) {
  if (std::istream* const in = source.stream()) {
    in->clear();
    if (in->tellg() == std::ssize(source.block())) return read_mapped(*in, sink, from_ns);
  }
  std::stringstream copy;
  copy.exceptions(std::ios::badbit);
  for (std::string_view block = source.block(); !block.empty(); block = source.advance())
    copy << block;
  read_mapped(copy, sink, from_ns);
}

void read_any_format(byte_source& source, event_sink& sink, read_options const& options,
                     trace_notes& notes) {
  std::string_view const start = source.block();
  if (start.starts_with(binary_format::magic)) return read_binary_source(source, sink, notes);
  if (start.starts_with(mapped_magic)) return read_mapped_source(source, sink, options.from_ns);
  // Whatever text stands before it, as on a serial port.
  if (image_search::find_sound(start) != start.npos)
    return void(image_search(source).read(sink, notes));
  info_taker watched(sink);
  try {
    refuse_other_formats(start);
    (looks_like_protobuf(start) ? read_perfetto : read_json)(source, watched, options, notes);
  } catch (trace_error const&) {
    // A dump of memory may start with anything.
    if (watched.has_started || !image_search(source).read(sink, notes)) throw;
  }
}

void read_unpacked(byte_source& source, event_sink& sink, read_options const& options,
                   trace_notes& notes) {
  decompress(source, notes, [&](byte_source& plain) {
    if (!is_archive(plain)) return read_any_format(plain, sink, options, notes);
    bool has_trace = false;
    for_each_trace_in(plain, notes, [&](std::string const& name, byte_source& trace) {
      if (std::exchange(has_trace, true))
        throw trace_error(
            fmt::format("this archive holds several traces; name one, as in ARCHIVE/{}", name));
      read_unpacked(trace, sink, options, notes);
    });
  });
}

void naming_errors(std::string_view name, std::invocable auto read) {
  try {
    read();
  } catch (not_a_trace const& error) {
    throw not_a_trace(fmt::format("{}: {}", name, error.what()));
  } catch (trace_error const& error) {
    throw trace_error(fmt::format("{}: {}", name, error.what()));
  }
}

/// `open` makes the source, which takes its first block at once, and so may throw.
trace_notes read_source(std::invocable auto open, std::string_view name, event_sink& sink,
                        read_options const& options) {
  trace_notes notes;
  naming_errors(name, [&] { read_unpacked(*open(), sink, options, notes); });
  return notes;
}

trace_notes read_stream(std::istream& in, std::string_view name, event_sink& sink,
                        read_options const& options) {
  return read_source([&] { return std::make_unique<stream_source>(in, options.on_progress); }, name,
                     sink, options);
}

trace_notes read_file(std::string const& path, event_sink& sink, read_options const& options) {
  if (auto const folder = archive_folder::find(path))
    return read_source([&] { return folder->read(path, options.on_progress); }, path, sink,
                       options);
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored)) throw trace_error(path + ": this is a folder");
  std::ifstream in;
  // Its program may be changing it. Other files keep the buffer, without which libc++ is slow.
  bool const is_journal = is_mapped_file(path);
  if (is_journal) in.rdbuf()->pubsetbuf(nullptr, 0);
  in.open(path, std::ios::binary);
  if (!in) throw trace_error(path + ": " + platform::error_text(errno == ENOTDIR ? ENOENT : errno));
  // Whoever watches a run's end keeps its own time.
  if (!is_journal || options.from_ns != INT64_MIN) return read_stream(in, path, sink, options);
  auto const now_ns = static_cast<std::int64_t>(platform::wall_ns());
  naming_errors(path, [&] {
    read_mapped(in, sink, options.from_ns, {path, options.now_ns != 0 ? options.now_ns : now_ns});
  });
  return {};
}

}  // namespace

bool is_mapped_file(std::string const& path) {
  if (auto const folder = archive_folder::find(path))
    return folder->read(path, {})->block().starts_with(mapped_magic);
  if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) return false;
  std::string start(mapped_magic.size(), '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  return start == mapped_magic;
}

trace_notes read_part(std::string const& path, event_sink& sink, read_options const& options) {
  if (path == "-") {
    platform::use_binary_mode(stdin);
    return read_stream(std::cin, input_name(path), sink, options);
  }
  if (!options.tensor_data) return read_file(path, sink, options);

  tensor_file_reader with_data(sink, path);
  trace_notes notes = read_file(path, with_data, options);
  notes.insert(notes.end(), with_data.notes().begin(), with_data.notes().end());
  return notes;
}

trace_notes noting_losses(event_sink& next, std::function<trace_notes(event_sink&)> const& read) {
  info_taker taker(next);
  trace_notes notes = read(taker);
  trace_info const& info = taker.info;
  if (info.truncated)
    notes.insert(notes.begin(), "the trace is truncated; its complete events were read");
  if (has_detail(info, unfinished_run.key))
    notes.emplace_back("the run did not finish: its program died, or is still running");
  if (has_detail(info, partial_detail.key))
    notes.emplace_back("the trace is partial: it has only the newest of its journal's events");
  if (has_detail(info, lost_events.key))
    notes.emplace_back("the trace says that it lost events while recording");
  note_count(notes, "events dropped while recording", info.dropped_events);
  note_count(notes, "events overwritten while recording", info.overwritten_events);
  note_count(
      notes, "counters' samples that were not finite, which JSON cannot hold",
      static_cast<std::uint64_t>(integer_detail(info, "omitted_counter_samples").value_or(0)));
  if (auto const from_ns = complete_from_ns(info)) {
    notes.push_back(fmt::format(
        "all threads are complete only from {0} on, and shares of earlier time mislead; select "
        "that window with --from {0}",
        timestamp_text(*from_ns)));
  }
  if (has_detail(info, continued_detail.key))
    notes.emplace_back("the run goes on in its next file, and the spans still open count there");
  return notes;
}

}  // namespace tracelet::analysis

namespace tracelet {
inline namespace TRACELET_READING_ABI {

trace_notes read_trace(std::istream& in, std::string_view name, event_sink& sink,
                       read_options const& options) {
  return analysis::noting_losses(
      sink, [&](event_sink& to) { return analysis::read_stream(in, name, to, options); });
}

trace_notes read_trace(std::string const& path, event_sink& sink, read_options const& options) {
  return analysis::noting_losses(
      sink, [&](event_sink& to) { return analysis::read_part(path, to, options); });
}

}  // namespace TRACELET_READING_ABI
}  // namespace tracelet
