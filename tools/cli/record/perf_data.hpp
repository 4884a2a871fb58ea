#pragma once

#include <map>

#include "common/library.hpp"

namespace tracelet::cli {

/// What `perf script` does not tell of a recording.
struct perf_survey {
  /// The program that a process ran last, which may be its parent's. Empty if that is unknown.
  std::string_view program_of(std::uint32_t pid) const;

  std::map<std::uint32_t, std::string> programs;   // by pid
  std::map<std::uint32_t, std::uint32_t> parents;  // the same
  std::uint64_t lost = 0;                          // records, since perf's buffers were full
};

/// Changes a file of `perf record` so that the stacks after an `exec` can be unwound. What cannot
/// be read is left to `perf script`, which will say what is wrong.
perf_survey mend_perf_data(std::string const& path);

}  // namespace tracelet::cli
