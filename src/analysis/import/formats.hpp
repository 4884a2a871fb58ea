#pragma once

#include <tracelet/analysis/read_trace.hpp>

#include "analysis/base/fields.hpp"

namespace tracelet::analysis {

class byte_source;

// Each is in a folder of its own, the only one to include its library.
void read_json(byte_source& source, event_sink& sink, read_options const& options,
               trace_notes& notes);
void read_perfetto(byte_source& source, event_sink& sink, read_options const& options,
                   trace_notes& notes);

/// A value inside `depth` brackets, as the arguments of the result. It has none if that is no JSON.
stored_event parse_json_value(std::string_view json, std::size_t depth);

/// Whether it is a journal, or the file of a `storage::mapped`. A pipe is not looked into, since
/// that would take its first bytes.
bool is_mapped_file(std::string const& path);

/// `read_trace` for a part of a trace: without the notes on what the whole lacks.
trace_notes read_part(std::string const& path, event_sink& sink, read_options const& options);

/// Gives `next` a trace, and adds those notes.
trace_notes noting_losses(event_sink& next, std::function<trace_notes(event_sink&)> const& read);

}  // namespace tracelet::analysis
