#pragma once

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <string>
#include <string_view>
#include <tracelet/analysis/read/byte_source.hpp>
#include <tracelet/analysis/read/chrome_reader.hpp>
#include <tracelet/analysis/read/forwarding_sink.hpp>
#include <tracelet/analysis/read/json_splitter.hpp>
#include <tracelet/analysis/read/loss_notes.hpp>
#include <tracelet/analysis/read/memory/image_search.hpp>
#include <tracelet/analysis/read/stored_formats.hpp>
#include <tracelet/analysis/read/tensor_file_reader.hpp>
#include <tracelet/analysis/read/trace_losses.hpp>
#include <tracelet/analysis/read_options.hpp>
#include <tracelet/analysis/trace_error.hpp>
#include <tracelet/platform/binary_mode.hpp>
#include <tracelet/platform/process.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// Tells the format by the first bytes, after decompression.
inline void read_any_format(byte_source& source, std::istream& in, event_sink& sink,
                            read_options const& options, reader_parts const& parts,
                            trace_notes& notes) {
  std::string_view const start = source.block();
  if (start.starts_with(binary_format::magic)) return read_binary_source(source, sink, notes);
  if (start.starts_with(mapped_magic)) return read_mapped_source(source, in, sink, options.from_ns);
  // Whatever text stands before it, as on a serial port.
  if (image_search::find_sound(start) != start.npos)
    return void(image_search(source).read(sink, notes));

  chrome_reader reader(sink, options);
  try {
    if (parts.read_perfetto != nullptr && is_perfetto(start))
      return parts.read_perfetto(source, sink, options, notes);
    refuse_other_formats(start);
    bool const whole = json_splitter(source, reader, parts).parse();
    reader.finish(!whole || source.cut(), notes);
  } catch (trace_error const&) {
    // A dump of memory may start with anything.
    if (reader.has_started() || !image_search(source).read(sink, notes)) throw;
  }
}

inline trace_notes read_stream(std::istream& in, std::string_view name, event_sink& sink,
                               read_options const& options, reader_parts const& parts = {}) {
  try {
    trace_notes notes;
    byte_source source(in, options.on_progress, parts.make_inflater);
    loss_notes noting(sink, notes);
    read_any_format(source, in, noting, options, parts, notes);
    if (source.has_tail()) notes.emplace_back("the bytes after the gzip data are ignored");
    return notes;
  } catch (trace_error const& error) {
    throw trace_error(join({name, ": ", error.what()}));
  }
}

inline trace_notes read_file(std::string const& path, event_sink& sink, read_options const& options,
                             reader_parts const& parts = {}) {
  if (path == "-") {
    platform::use_binary_mode(stdin);
    return read_stream(std::cin, input_name(path), sink, options, parts);
  }
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored)) throw trace_error(path + ": this is a folder");
  std::ifstream in;
  // Its program may be changing it. Other files keep the buffer, without which libc++ is slow.
  if (is_mapped_file(path)) in.rdbuf()->pubsetbuf(nullptr, 0);
  in.open(path, std::ios::binary);
  if (!in) throw trace_error(path + ": " + platform::error_text(errno));
  if (!options.tensor_data) return read_stream(in, path, sink, options, parts);
  tensor_file_reader with_data(sink, path);
  trace_notes notes = read_stream(in, path, with_data, options, parts);
  notes.insert(notes.end(), with_data.notes().begin(), with_data.notes().end());
  return notes;
}

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
