#pragma once

#include <iosfwd>
#include <string>
#include <string_view>
#include <tracelet/analysis/read_options.hpp>
#include <tracelet/analysis/trace_error.hpp>
#include <tracelet/event/event_sink.hpp>

namespace tracelet {
inline namespace TRACELET_READING_ABI {

/// Reads a trace of any known format, plain or gzip, from a binary stream into `sink`. Throws
/// `trace_error`, whose message starts with `name`, if it is unreadable.
trace_notes read_trace(std::istream& in, std::string_view name, event_sink& sink,
                       read_options const& options = {});

/// The same from a file, or from standard input if `path` is "-".
trace_notes read_trace(std::string const& path, event_sink& sink, read_options const& options = {});

}  // namespace TRACELET_READING_ABI
}  // namespace tracelet
