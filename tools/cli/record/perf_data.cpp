#include "record/perf_data.hpp"

#include <linux/perf_event.h>

#include <array>
#include <fstream>

namespace tracelet::cli {

namespace {

struct perf_file_header {
  std::array<char, 8> magic;
  std::uint64_t size, attribute_size, attributes_at, attributes_size, data_at, data_size;
};

/// The starts of the records that matter here. linux/perf_event.h describes them.
struct comm_record {
  perf_event_header header;
  std::uint32_t pid, tid;
  std::array<char, 16> name;
};

struct fork_record {
  perf_event_header header;
  std::uint32_t pid, parent_pid, tid, parent_tid;
};

struct lost_record {
  perf_event_header header;
  std::uint64_t id, count;
};

struct lost_samples_record {
  perf_event_header header;
  std::uint64_t count;
};

/// Zeros for what lies past the file's end.
template <class Record>
Record record_at(std::fstream& file, std::uint64_t offset) {
  Record record{};
  file.seekg(static_cast<std::streamoff>(offset))
      .read(reinterpret_cast<char*>(&record), sizeof record);
  file.clear();
  return record;
}

/// perf keeps a process's mappings past an `exec`, and unwinds a library as if it were at the
/// lowest address that it ever had. So in half of all runs, every stack stopped in libc.
/// `--synth=no` avoids that for the first program, but not for one that a shell starts. After this
/// kind of fork, perf starts the process anew, with no mappings.
void replace_by_fork(std::fstream& file, std::uint64_t offset, comm_record const& exec) {
  fork_record const fresh{
      {PERF_RECORD_FORK, PERF_RECORD_MISC_FORK_EXEC, exec.header.size}, exec.pid, 0, exec.tid, 0};
  file.seekp(static_cast<std::streamoff>(offset))
      .write(reinterpret_cast<char const*>(&fresh), sizeof fresh);
}

}  // namespace

std::string_view perf_survey::program_of(std::uint32_t pid) const {
  // Pids are used again, so the parents may form a circle.
  for (std::size_t steps = parents.size(); steps > 0; --steps) {
    if (programs.contains(pid) || !parents.contains(pid)) break;
    pid = parents.at(pid);
  }
  return programs.contains(pid) ? std::string_view(programs.at(pid)) : "";
}

perf_survey mend_perf_data(std::string const& path) {
  perf_survey survey;
  std::fstream file(path, std::ios::in | std::ios::out | std::ios::binary);
  auto const start = record_at<perf_file_header>(file, 0);
  if (std::string_view(start.magic.data(), start.magic.size()) != "PERFILE2") return survey;
  std::uint64_t lost_in_all = 0;
  for (std::uint64_t at = start.data_at; at < start.data_at + start.data_size;) {
    auto const header = record_at<perf_event_header>(file, at);
    if (header.size < sizeof header) break;
    if (header.type == PERF_RECORD_COMM && (header.misc & PERF_RECORD_MISC_COMM_EXEC) != 0) {
      auto const exec = record_at<comm_record>(file, at);
      survey.programs[exec.pid].assign(exec.name.begin(),
                                       std::find(exec.name.begin(), exec.name.end(), '\0'));
      replace_by_fork(file, at, exec);
    } else if (header.type == PERF_RECORD_FORK) {
      auto const task = record_at<fork_record>(file, at);
      if (task.pid != task.parent_pid) survey.parents[task.pid] = task.parent_pid;
    } else if (header.type == PERF_RECORD_LOST) {
      survey.lost += record_at<lost_record>(file, at).count;
    } else if (header.type == PERF_RECORD_LOST_SAMPLES) {
      lost_in_all += record_at<lost_samples_record>(file, at).count;
    }
    at += header.size;
  }
  // The kernel tells of a loss only with the next record that fits. Newer perfs add the totals.
  survey.lost = std::max(survey.lost, lost_in_all);
  return survey;
}

}  // namespace tracelet::cli
