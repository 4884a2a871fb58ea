#pragma once

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <string>
#include <string_view>
#include <tracelet/analysis/byte_source.hpp>
#include <tracelet/analysis/chrome_reader.hpp>
#include <tracelet/analysis/forwarding_sink.hpp>
#include <tracelet/analysis/json_splitter.hpp>
#include <tracelet/analysis/read_options.hpp>
#include <tracelet/analysis/trace_error.hpp>
#include <tracelet/platform/terminal.hpp>

namespace tracelet::inline TRACELET_ABI {
namespace detail {

/// Notes what a trace of any format says that it lacks.
class loss_notes final : public forwarding_sink {
 public:
  loss_notes(event_sink& next, trace_notes& notes) noexcept
      : forwarding_sink(next), notes_(&notes) {}

  void finish(trace_info const& info) override {
    if (info.truncated) {
      notes_->insert(notes_->begin(), "the trace is truncated; its complete events were read");
    }
    note_count(*notes_, "events dropped while recording", info.dropped_events);
    note_count(*notes_, "events overwritten while recording", info.overwritten_events);
    forwarding_sink::finish(info);
  }

 private:
  trace_notes* notes_;
};

/// Tells the format by the first bytes, after decompression.
inline void read_any_format(byte_source& source, event_sink& sink, read_options const& options,
                            trace_notes& notes) {
  for (std::string_view const magic : {"PK\x03\x04", "\x28\xB5\x2F\xFD", "\xFD\x37zXZ", "BZh"}) {
    if (source.block().starts_with(magic)) {
      refuse_at(0, {"this is zip, zstd, xz or bzip2 data, and only gzip is read; unpack it first"});
    }
  }
  chrome_reader reader(sink, options);
  bool const whole = json_splitter(source, reader).parse();
  reader.finish(!whole || source.cut(), notes);
}

}

/// Reads a trace of any known format, plain or gzip, from a binary stream into `sink`. Throws
/// `trace_error`, whose message starts with `name`, if it is unreadable.
inline trace_notes read_trace(std::istream& in, std::string_view name, event_sink& sink,
                              read_options const& options = {}) {
  try {
    trace_notes notes;
    detail::byte_source source(in, options.on_progress);
    detail::loss_notes noting(sink, notes);
    detail::read_any_format(source, noting, options, notes);
    return notes;
  } catch (trace_error const& error) {
    throw trace_error(detail::join({name, ": ", error.what()}));
  }
}

/// The same from a file, or from standard input if `path` is "-".
inline trace_notes read_trace(std::string const& path, event_sink& sink,
                              read_options const& options = {}) {
  if (path == "-") {
    detail::platform::use_binary_mode(stdin);
    return read_trace(std::cin, detail::input_name(path), sink, options);
  }
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored)) throw trace_error(path + ": this is a folder");
  std::ifstream in(path, std::ios::binary);
  if (!in) throw trace_error(path + ": " + std::strerror(errno));
  return read_trace(in, path, sink, options);
}

}
