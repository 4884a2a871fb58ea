#pragma once

#include <memory>
#include <tracelet/analysis/read/reader_parts.hpp>

#include "common/library.hpp"

namespace tracelet::cli {

// Each is in a file of its own, the only one to include its library.

std::unique_ptr<event_run_parser> make_simdjson_parser();
std::unique_ptr<inflater> make_isal_inflater();
void read_perfetto(byte_source& source, event_sink& sink, read_options const& options,
                   trace_notes& notes);

/// Those that this build has.
reader_parts const& command_parts() noexcept;

/// For tests, which must hold with the parts and without.
trace_notes read_with_parts(std::istream& in, std::string_view name, event_sink& sink,
                            read_options const& options, reader_parts const& parts);

}  // namespace tracelet::cli
