#pragma once

#include <compare>
#include <memory>

#include "analysis/base/library.hpp"

namespace tracelet::analysis {

class archive_folder;

/// The process that wrote a trace. Forked children have their parent's start.
struct process_identity {
  // NOLINTNEXTLINE(modernize-use-nullptr): it sees the 0 that the result is compared with
  std::strong_ordering operator<=>(process_identity const&) const = default;

  std::int64_t start_ns = 0;  // since the Unix epoch
  std::string host, pid;
};

/// What a file's first bytes say of it.
struct trace_file {
  /// Whether it tells its process. Other tools' traces and merged ones do not.
  bool is_identified() const noexcept { return !process.pid.empty(); }

  std::string path;
  std::string output;  // the path that a journal stands for, and otherwise its own
  std::shared_ptr<archive_folder const> archive;  // that it is in, if any
  std::uintmax_t size = 0;
  std::int64_t changed_ns = 0;  // since the Unix epoch
  process_identity process;     // a file that tells no start has the time of its last change
  std::string parent_pid;       // of a worker that tells it
  std::int64_t rank = -1;
  std::int64_t part = 0;  // of a rotation, from 1
  std::int64_t since_ns = 0, whole_from_ns = 0;
  bool is_journal = false, is_dump = false, is_worker = false;
  bool is_blank = false;  // a journal that has no event, or that is gone
  bool is_named = false;  // the user gave its path
};

using trace_files = std::vector<trace_file>;

/// It reads no further than the details, and a pipe not at all. What cannot be read stays unknown,
/// since reading the whole file will say what is wrong.
trace_file describe_file(std::string const& path);

/// Whether all its events were over by this time since the Unix epoch. It reads them only if
/// neither the details nor the file's time settle that.
bool has_ended_by(trace_file const& file, std::int64_t time_ns);

/// Compilers leave other JSON beside their traces. A damaged trace is not that.
bool is_other_json(std::string const& path);

}  // namespace tracelet::analysis
