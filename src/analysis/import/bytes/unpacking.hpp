#pragma once

#include "analysis/import/bytes/byte_source.hpp"

// Compression and archives, which are told by their first bytes and read as streams.
namespace tracelet::analysis {

/// Calls `read` with the source's bytes, out of any compression.
void decompress(byte_source& source, trace_notes& notes,
                std::function<void(byte_source&)> const& read);

/// The same for zlib or zstd data in the middle of `whole`, whose limits it shares.
void decompress_part(std::string_view part, byte_source& whole,
                     std::function<void(byte_source&)> const& read);

/// Whether it is tar or zip.
bool is_archive(byte_source const& source);

/// Visits the files of an archive that are named as traces, and those of the archives in it. The
/// others get a note. Throws if there is none, and returns whether the archive is cut off.
bool for_each_trace_in(byte_source& archive, trace_notes& notes,
                       std::function<void(std::string const& name, byte_source&)> const& visit);

}  // namespace tracelet::analysis
