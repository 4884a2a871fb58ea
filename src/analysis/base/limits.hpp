#pragma once

/// What the readers refuse. docs/command.md states the same.
#include "analysis/base/library.hpp"

namespace tracelet::analysis::limits {

inline constexpr std::size_t mebibyte = std::size_t{1} << 20U;

inline constexpr std::size_t json_depth = 256;
/// Of one event, or of one string outside of events.
inline constexpr std::size_t event_bytes = 64 * mebibyte;
inline constexpr std::size_t number_bytes = 1000;
inline constexpr std::size_t event_values = 1'000'000;

/// An array that starts with this many objects of another kind is no trace.
inline constexpr std::uint64_t events_without_phase = 10'000;

/// Of archives and compression within each other. A zip of a .tar.gz of .json.gz files has 4.
inline constexpr std::size_t packing_depth = 8;
/// An archive may hold any number of files that are left out.
inline constexpr std::size_t notes_on_files = 100;
/// Real traces shrink to between a fifth and a fiftieth, and deflate's best is a thousandth.
inline constexpr std::uint64_t expansion = 400;
inline constexpr std::uint64_t expansion_checked_from = 256 * mebibyte;

/// In a Perfetto trace: its machines, and the ties from a clock to the trace's.
inline constexpr std::size_t machines = 4096;
inline constexpr unsigned clock_chain = 32;
/// How far an image is looked for in a file of no known format.
inline constexpr std::uint64_t dump_bytes = 256 * mebibyte;

/// Of every start and end. They keep the difference of any two in 64 bits, and reach the year 2116.
inline constexpr std::int64_t earliest_ns = -(std::int64_t{1} << 60U);
inline constexpr std::int64_t latest_ns = std::int64_t{1} << 62U;

/// Of the spans in one file, and of its begins and ends.
inline constexpr std::size_t span_count = 2'000'000'000;

}  // namespace tracelet::analysis::limits
