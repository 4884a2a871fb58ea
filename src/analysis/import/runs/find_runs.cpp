#include "analysis/import/runs/find_runs.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <set>
#include <stdexcept>
#include <tuple>

#include "analysis/base/plain_text.hpp"
#include "analysis/base/suffix.hpp"
#include "analysis/import/bytes/archive_folder.hpp"
#include "analysis/import/runs/output_finder.hpp"
#include "analysis/import/runs/run_choice.hpp"

namespace tracelet::analysis {
namespace {

/// Of files whose names differ only in their suffixes, one counts.
void drop_other_formats(trace_files& files, trace_notes& notes) {
  auto const stem_of = [](trace_file const& file) {
    std::size_t const size = unpacked_name(file.path).size();
    return std::filesystem::path(file.path.substr(0, size)).replace_extension();
  };
  // Perfetto's format holds the least, so such a copy gives way to any other.
  std::set<std::filesystem::path> whole, stems;
  for (trace_file const& file : files) {
    if (!file.is_journal && may_have_tensor_file(unpacked_name(file.path)))
      whole.insert(stem_of(file));
  }
  std::erase_if(files, [&](trace_file const& file) {
    bool const gives_way =
        !may_have_tensor_file(unpacked_name(file.path)) && whole.contains(stem_of(file));
    if (file.is_journal || (!gives_way && stems.insert(stem_of(file)).second)) return false;
    notes.push_back(file.path + ": left out, since it is named as a copy in another format");
    return true;
  });
}

/// Those of its files that are named as traces, sorted.
std::vector<std::string> list_folder(std::string const& folder, trace_notes& notes) {
  std::error_code error;
  std::set<std::filesystem::path> paths;
  for (auto const& entry : std::filesystem::directory_iterator(folder, error)) {
    std::string const name = entry.path().filename().string();
    if (name.starts_with('.') || name.ends_with(".tensors")) continue;
    if (std::error_code ignored; entry.is_directory(ignored) || !is_named_as_trace(name)) {
      notes.push_back(entry.path().string() + ": left out, since it is not named as a trace");
    } else {
      paths.insert(entry.path());
    }
  }
  if (error) throw trace_error(fmt::format("{}: {}", folder, error.message()));
  return {paths.begin(), paths.end()};
}

trace_files traces_in(std::string const& folder, std::vector<std::string> const& paths,
                      trace_notes& notes) {
  trace_files files;
  for (std::string const& path : paths) {
    if (trace_file file = describe_file(path); file.is_identified() || !is_other_json(file.path)) {
      files.push_back(std::move(file));
    } else {
      notes.push_back(file.path + ": left out, since it is JSON but no trace");
    }
  }
  if (files.empty())
    throw trace_error(folder +
                      ": this folder holds no .json, .pftrace or .tracelet file that is a trace");
  drop_other_formats(files, notes);
  return files;
}

/// Gathers the files that some paths mean.
class file_search {
 public:
  file_search(std::vector<std::string> const& paths, earlier_runs earlier) {
    for (std::string const& given : paths) {
      std::string const path = present_path(given);
      if (std::error_code ignored; path != "-" && std::filesystem::is_directory(path, ignored)) {
        add_found(traces_in(path, list_folder(path, notes), notes), earlier);
      } else if (auto const archive = archive_folder::open(path)) {
        for (std::string const& note : archive->notes())
          notes.push_back(fmt::format("{}: {}", path, note));
        add_found(traces_in(path, archive->paths(), notes), earlier);
      } else {
        add_named(path);
        if (paths.size() == 1) note_children(path, files[0]);
      }
    }
    drop_repeats();
    drop_blank_journals(files, notes);
    drop_snapshots(files, notes);
  }

  /// Once `files` are final.
  void tell(listener& out) const {
    std::string journals;
    std::size_t count = 0;
    for (trace_file const& file : files) {
      if (file.is_journal && !file.is_named && count++ == 0)
        journals = fmt::format("{}: reading its journal, {}", file.output, file.path);
    }
    if (count > 1) journals += fmt::format(", and {} more", count - 1);
    if (count > 0) out.note(journals);
    for (std::string const& note : notes) out.note(note);
  }

  trace_files files;
  trace_notes notes;

 private:
  void add_found(trace_files found, earlier_runs earlier) {
    drop_blank_journals(found, notes);
    if (earlier == earlier_runs::left_out) drop_earlier_runs(found, notes);
    files.insert(files.end(), found.begin(), found.end());
  }

  void add_named(std::string const& path) {
    if (trace_files found = finder_.files_for(path); !found.empty()) {
      add_found(std::move(found), earlier_runs::left_out);
    } else {
      trace_file& file = files.emplace_back(describe_file(path));
      file.is_named = true;
      // A name that leads nowhere is the user's mistake, which reading it will say.
      std::error_code ignored;
      file.is_blank =
          file.is_blank && std::filesystem::exists(std::filesystem::symlink_status(path, ignored));
    }
  }

  void note_children(std::string const& path, trace_file const& parent) {
    note_count(notes,
               path + ": files of forked children and workers, which count if you give the folder",
               finder_.children_of(path, parent).size());
  }

  /// An output that `record` has yet to write stands for the folder that it is gathered in.
  std::string present_path(std::string const& path) {
    if (std::error_code ignored; path == "-" || std::filesystem::exists(path, ignored)) return path;
    std::string const folder = finder_.recording_folder(path);
    if (!folder.empty())
      notes.push_back(fmt::format("{}: not yet written; reading {}", path, folder));
    return folder.empty() ? path : folder;
  }

  /// A shell's "*" names a journal or a part, and also the output that leads to it.
  void drop_repeats() {
    auto const place_of = [](trace_file const& file) {
      return std::filesystem::absolute(file.path).lexically_normal();
    };
    auto const may_repeat = [](trace_file const& file) {
      return file.is_journal || file.part != 0;
    };
    std::set<std::filesystem::path> seen;
    for (trace_file const& file : files) {
      if (file.is_named && may_repeat(file)) seen.insert(place_of(file));
    }
    std::erase_if(files, [&](trace_file const& file) {
      return !file.is_named && may_repeat(file) && !seen.insert(place_of(file)).second;
    });
  }

  output_finder finder_;
};

run_files paths_of(trace_files const& files) {
  run_files run(files[0].path);
  run.archive = files[0].archive;
  for (std::size_t at = 1; at < files.size(); ++at) run.add_part(files[at].path);
  return run;
}

/// Ranks and other tools' traces need a merge, which names their processes and aligns their clocks.
bool can_join(trace_file const& file) { return file.is_identified() && file.rank < 0; }

}  // namespace

std::vector<run_files> runs_at(std::vector<std::string> const& paths, listener& out,
                               earlier_runs earlier) {
  require_one_standard_input(paths);
  file_search found(paths, earlier);
  std::vector<run_files> runs;
  for (trace_files const& files : join_parts(found.files, found.notes))
    runs.push_back(paths_of(files));
  found.tell(out);
  return runs;
}

run_files one_run_at(std::string const& path, listener& out) {
  file_search found({path}, earlier_runs::left_out);
  trace_files& files = found.files;
  bool const is_ours = std::all_of(files.begin(), files.end(), can_join);
  if (is_ours) keep_newest_run(files, found.notes);
  std::set<process_identity> rotating;
  std::vector<trace_files> const traces = join_parts(files, found.notes);
  for (trace_files const& trace : traces) {
    bool const has_gap = trace[0].part != 0 && !rotating.insert(trace[0].process).second;
    if (traces.size() > 1 && (!is_ours || has_gap)) {
      throw trace_error(fmt::format(
          "{}: this is a folder of several traces; name one, such as {}, or merge them with "
          "`tracelet merge {} -o all.json`",
          path, shell_word(trace[0].path), shell_word(path)));
    }
  }
  std::stable_sort(files.begin(), files.end(), [](trace_file const& a, trace_file const& b) {
    return std::tie(a.process, a.part, a.since_ns) < std::tie(b.process, b.part, b.since_ns);
  });
  found.tell(out);
  return paths_of(files);
}

void require_one_standard_input(std::vector<std::string> const& paths) {
  if (std::count(paths.begin(), paths.end(), "-") > 1) {
    throw std::invalid_argument("standard input can be read only once");
  }
}

}  // namespace tracelet::analysis
