#pragma once

#include <iosfwd>
#include <string>
#include <string_view>
#include <tracelet/analysis/read_options.hpp>
#include <tracelet/analysis/trace_error.hpp>
#include <tracelet/event/event_sink.hpp>

// The readers are slow to compile, so the command defines these functions in one of its files.
#ifdef TRACELET_DETAIL_COMPILED_READER
#define TRACELET_DETAIL_READER_LINKAGE extern
#else
#define TRACELET_DETAIL_READER_LINKAGE inline
#include <tracelet/analysis/read/any_format.hpp>
#endif

namespace tracelet {
inline namespace TRACELET_ABI {

/// Reads a trace of any known format, plain or gzip, from a binary stream into `sink`. Throws
/// `trace_error`, whose message starts with `name`, if it is unreadable.
TRACELET_DETAIL_READER_LINKAGE trace_notes read_trace(std::istream& in, std::string_view name,
                                                      event_sink& sink,
                                                      read_options const& options = {});

/// The same from a file, or from standard input if `path` is "-".
TRACELET_DETAIL_READER_LINKAGE trace_notes read_trace(std::string const& path, event_sink& sink,
                                                      read_options const& options = {});

#ifndef TRACELET_DETAIL_COMPILED_READER
inline trace_notes read_trace(std::istream& in, std::string_view name, event_sink& sink,
                              read_options const& options) {
  return detail::read_stream(in, name, sink, options);
}

inline trace_notes read_trace(std::string const& path, event_sink& sink,
                              read_options const& options) {
  return detail::read_file(path, sink, options);
}
#endif

}  // namespace TRACELET_ABI
}  // namespace tracelet
