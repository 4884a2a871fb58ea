#pragma once

#include "analysis/base/notes.hpp"

#include "analysis/import/runs/trace_file.hpp"

// From files' descriptions to traces. What is left out gets a note.

namespace tracelet::analysis {

/// Leaves out the journals without events, unless there is nothing else.
void drop_blank_journals(trace_files& files, trace_notes& notes);

/// Of the runs that had the same output, keeps the newest and those that went on beside it.
void drop_earlier_runs(trace_files& files, trace_notes& notes);

/// The same whatever their outputs were.
void keep_newest_run(trace_files& files, trace_notes& notes);

/// Leaves out a file whose events a journal or a later snapshot has too. One that the user named
/// gives way only to a journal.
void drop_snapshots(trace_files& files, trace_notes& notes);

/// The files of each trace. The parts of a rotation stand together, in the place of the earliest.
std::vector<trace_files> join_parts(trace_files const& files, trace_notes& notes);

}  // namespace tracelet::analysis
