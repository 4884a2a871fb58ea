#pragma once

#include <filesystem>
#include <map>

#include "analysis/base/suffix.hpp"
#include "analysis/import/runs/output_finder.hpp"
#include "analysis/import/runs/run_choice.hpp"

namespace tracelet::analysis {

/// A folder's newest traces. Others may come and go while it is listed.
inline std::vector<std::string> newest_files_in(std::string const& folder) {
  constexpr std::size_t most_files = 256;
  // A store into a mapping need not change a file's time, so journals are counted apart. So are
  // streams, beside which there may be many finished traces.
  std::multimap<std::filesystem::file_time_type, std::string, std::greater<>> by_age[3];
  for (auto const& entry : std::filesystem::directory_iterator(folder)) {
    std::error_code gone;
    auto const changed = entry.last_write_time(gone);
    std::string const name = entry.path().filename().string();
    if (gone || !is_named_as_trace(name)) continue;
    int const kind = is_named_as_journal(name) ? 0 : has_suffix(name, "tracelet") ? 1 : 2;
    by_age[kind].emplace(changed, entry.path().string());
  }
  std::vector<std::string> paths;
  for (auto const& files : by_age) {
    std::size_t const most = paths.size() + most_files;
    for (auto file = files.begin(); file != files.end() && paths.size() < most; ++file)
      paths.push_back(file->second);
  }
  return paths;
}

/// The last files of a process that once had `earlier`, in any format. Empty if it has left none.
inline trace_files files_of_process(trace_file const& earlier) {
  std::error_code ignored;
  std::filesystem::path const folder = std::filesystem::absolute(earlier.output).parent_path();
  if (!std::filesystem::is_directory(folder, ignored)) return {};
  trace_files files;
  for (std::string const& found : newest_files_in(folder.string()))
    files.push_back(describe_file(found));
  std::erase_if(files, [&](trace_file const& file) {
    return file.process != earlier.process || file.is_blank || file.is_dump;
  });
  trace_notes unsaid;
  drop_snapshots(files, unsaid);
  std::vector<trace_files> const runs = join_parts(files, unsaid);
  auto const last =
      std::ranges::max_element(runs, {}, [](trace_files const& run) { return run.back().part; });
  return last != runs.end() ? *last : trace_files();
}

/// The runs at a folder, a file or an output's name that end in a journal or a stream, the newest
/// first.
inline std::vector<trace_files> watchable_runs(std::string const& path) {
  constexpr std::size_t most_runs = 16;
  std::error_code ignored;
  trace_files files;
  output_finder finder;
  std::string const folder =
      std::filesystem::is_directory(path, ignored) ? path : finder.recording_folder(path);
  if (!folder.empty()) {
    for (std::string const& found : newest_files_in(folder)) files.push_back(describe_file(found));
  } else {
    trace_file const own = describe_file(path);
    bool const rotates = own.is_journal && own.part != 0;
    if (rotates) files = finder.files_for(own.output);
    std::erase_if(files, [&](trace_file const& file) { return file.process != own.process; });
    if (!own.is_journal) files = finder.files_for(path);
    for (std::size_t at = 0, count = own.is_journal ? 0 : files.size(); at < count; ++at) {
      if (!files[at].is_journal) continue;
      trace_files const children = finder.children_of(path, files[at]);
      files.insert(files.end(), children.begin(), children.end());
    }
    if (files.empty() && std::filesystem::exists(path, ignored)) files.push_back(own);
  }
  // A file without a size has gone since it was listed, or is only just begun.
  std::erase_if(files, [&](trace_file const& file) {
    return file.is_blank || file.is_dump || (file.size == 0 && file.path != path);
  });

  trace_notes unsaid;
  drop_snapshots(files, unsaid);
  std::vector<trace_files> runs = join_parts(files, unsaid);
  // Parts that go while they are listed leave gaps, and what is before a gap is no further run.
  std::map<process_identity, std::int64_t> newest_parts;
  for (trace_file const& file : files)
    newest_parts[file.process] = std::max(newest_parts[file.process], file.part);
  std::erase_if(runs, [&](trace_files const& run) {
    trace_file const& last = run.back();
    if (last.part != 0 && last.part < newest_parts[last.process]) return true;
    bool const is_asked_for = last.path == path && !has_suffix(path, "json");
    return !last.is_journal && !has_suffix(last.path, "tracelet") && !is_asked_for;
  });
  std::stable_sort(runs.begin(), runs.end(), [](trace_files const& a, trace_files const& b) {
    return a.back().changed_ns > b.back().changed_ns;
  });
  std::vector<trace_files> newest;
  std::size_t journals = 0, streams = 0;
  for (trace_files& run : runs) {
    if (++(run.back().is_journal ? journals : streams) <= most_runs)
      newest.push_back(std::move(run));
  }
  return newest;
}

}  // namespace tracelet::analysis
