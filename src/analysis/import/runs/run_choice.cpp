#include "analysis/import/runs/run_choice.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <map>
#include <set>
#include <tracelet/base/time_stamp.hpp>
#include <tuple>

#include "analysis/import/runs/file_names.hpp"

namespace tracelet::analysis {
namespace {

using file_list = std::vector<trace_file const*>;

/// `unwanted` point into `files`.
void erase_files(trace_files& files, std::set<trace_file const*> const& unwanted) {
  trace_files rest;
  for (trace_file const& file : files) {
    if (!unwanted.contains(&file)) rest.push_back(file);
  }
  files = std::move(rest);
}

/// The output's name without what sets the files of one run apart, or the rotations of one server.
/// Numbers that the user chose stay, as in "run-2.json".
std::string series_of(trace_file const& file, std::set<std::string> const& outputs) {
  bool const is_numbered = !file.is_journal && (file.part != 0 || file.is_dump);
  std::string name = is_numbered ? marked_name(file.output, "n").plain : file.output;
  if (file.part != 0) {
    time_stamp const start(static_cast<std::uint64_t>(file.process.start_ns) / 1'000'000'000);
    for (std::string const& field : {fmt::format("-{}", start), "-" + file.process.pid}) {
      if (std::size_t const at = name.rfind(field); at != std::string::npos)
        name.erase(at, field.size());
    }
  } else if (marked_name const child(name, "");
             child.number == file.process.pid && outputs.contains(child.plain)) {
    name = child.plain;
  }
  return name;
}

/// A program that calls `exec` keeps its pid. So does each first process of a container, where it
/// says nothing.
bool is_same_pid(trace_file const& a, trace_file const& b) {
  return a.is_identified() && a.process.pid == b.process.pid && a.process.host == b.process.host &&
         a.process.pid != "1";
}

void drop_all_but_newest(trace_files& files, std::invocable<trace_file const&> auto group_of,
                         trace_notes& notes) {
  std::map<std::int64_t, file_list> runs;  // by their start
  std::map<std::pair<std::string, std::int64_t>, std::int64_t> newest;
  std::set<std::pair<std::string, std::string>> pids;  // with their hosts
  auto const key_of = [&](trace_file const& file) { return std::pair(group_of(file), file.rank); };
  for (trace_file const& file : files) {
    pids.emplace(file.process.host, file.process.pid);
    runs[file.process.start_ns].push_back(&file);
    std::int64_t& start_ns = newest[key_of(file)];
    if (!file.is_worker) start_ns = std::max(start_ns, file.process.start_ns);
  }
  std::set<trace_file const*> earlier;
  // Its parent's trace has made way for a later run's.
  auto const is_orphan = [&](trace_file const& file) {
    return !file.parent_pid.empty() && !pids.contains({file.process.host, file.parent_pid});
  };
  for (auto const& [start_ns, run] : runs) {
    std::int64_t newest_ns = start_ns;
    // A worker that was spawned has a start of its own, which says nothing of its run.
    for (trace_file const* file : run) {
      if (!file->is_worker || is_orphan(*file))
        newest_ns = std::max(newest_ns, newest[key_of(*file)]);
    }
    if (newest_ns == start_ns) continue;
    file_list const& later = runs.at(newest_ns);
    auto const is_over = [&](trace_file const* file) {
      return std::none_of(later.begin(), later.end(),
                          [&](trace_file const* other) { return is_same_pid(*file, *other); }) &&
             has_ended_by(*file, newest_ns);
    };
    if (!std::all_of(run.rbegin(), run.rend(), is_over)) continue;
    earlier.insert(run.begin(), run.end());
    notes.push_back(fmt::format(
        "{}{}: left out, since it is of an earlier run than {}", run[0]->path,
        run.size() > 1 ? fmt::format(" and {} more", run.size() - 1) : "", later[0]->path));
  }
  erase_files(files, earlier);
}

/// For two files of one process, with the same number in a rotation if they have any.
bool is_same_stretch(trace_file const& a, trace_file const& b) {
  return a.part != 0 || a.since_ns == b.since_ns;
}

bool has_lost_start(trace_file const& file) { return file.whole_from_ns > file.since_ns; }

/// For two files of one stretch. Two that are neither dumps nor journals are the user's copies.
bool is_later_snapshot(trace_file const& later, trace_file const& file) {
  if (later.is_journal || file.is_journal) return !file.is_journal;
  if (!later.is_dump || !file.is_dump) return file.is_dump;
  // Unless it is overwritten a stretch only grows, and copying keeps a file's size but not its
  // time.
  bool const has_grown = !has_lost_start(later) && !has_lost_start(file);
  auto const format = [](trace_file const& f) { return std::filesystem::path(f.path).extension(); };
  if (has_grown && format(later) == format(file) && later.size != file.size)
    return later.size > file.size;
  return std::tie(later.changed_ns, later.path) > std::tie(file.changed_ns, file.path);
}

/// A ring may have overwritten all that its earlier dump has.
bool overlaps(trace_file const& later, trace_file const& file) {
  return !has_lost_start(later) || later.part != 0 ||
         !has_ended_by(file, later.process.start_ns + later.whole_from_ns);
}

}  // namespace

void drop_blank_journals(trace_files& files, trace_notes& notes) {
  auto const is_blank = [](trace_file const& file) { return file.is_blank; };
  if (std::all_of(files.begin(), files.end(), is_blank)) return;
  for (trace_file const& file : files) {
    if (file.is_blank) notes.push_back(file.path + ": left out, since this journal has no events");
  }
  std::erase_if(files, is_blank);
}

void drop_earlier_runs(trace_files& files, trace_notes& notes) {
  std::set<std::string> outputs;
  for (trace_file const& file : files) outputs.insert(file.output);
  drop_all_but_newest(
      files, [&](trace_file const& file) { return series_of(file, outputs); }, notes);
}

void keep_newest_run(trace_files& files, trace_notes& notes) {
  drop_all_but_newest(
      files, [](trace_file const& /*file*/) { return std::string(); }, notes);
}

void drop_snapshots(trace_files& files, trace_notes& notes) {
  std::map<std::pair<process_identity, std::int64_t>, file_list> by_process;
  for (trace_file const& file : files) {
    if (file.is_identified()) by_process[{file.process, file.part}].push_back(&file);
  }
  std::set<trace_file const*> snapshots;
  for (trace_file const& file : files) {
    trace_file const* latest = &file;
    for (trace_file const* other : by_process[{file.process, file.part}]) {
      if (is_same_stretch(*other, file) && is_later_snapshot(*other, *latest) &&
          overlaps(*other, file))
        latest = other;
    }
    if (latest == &file) continue;
    if (file.is_named && !latest->is_journal) {
      notes.push_back(
          fmt::format("{}: its events count twice, since {} is a later snapshot of its run",
                      file.path, latest->path));
      continue;
    }
    snapshots.insert(&file);
    if (file.path != latest->output)
      notes.push_back(fmt::format("{}: left out, since {} is a later snapshot of its run",
                                  file.path, latest->path));
  }
  erase_files(files, snapshots);
}

std::vector<trace_files> join_parts(trace_files const& files, trace_notes& notes) {
  std::map<std::size_t, std::vector<trace_files>> by_place;
  std::map<process_identity, std::multimap<std::int64_t, std::size_t>> rotations;
  for (std::size_t place = 0; place < files.size(); ++place) {
    if (trace_file const& file = files[place]; file.part != 0) {
      rotations[file.process].emplace(file.part, place);
    } else {
      by_place[place].push_back({file});
    }
  }
  for (auto const& [process, parts] : rotations) {
    std::vector<trace_files>& joined = by_place[parts.begin()->second];
    for (auto const& [number, place] : parts) {
      bool const follows = !joined.empty() && number == joined.back().back().part + 1;
      if (!follows && !joined.empty())
        notes.push_back(files[place].path +
                        ": the part before this one is missing or given twice, so it is read as "
                        "another trace");
      (follows ? joined.back() : joined.emplace_back()).push_back(files[place]);
    }
  }

  std::vector<trace_files> runs;
  for (auto const& [place, joined] : by_place)
    runs.insert(runs.end(), joined.begin(), joined.end());
  return runs;
}

}  // namespace tracelet::analysis
