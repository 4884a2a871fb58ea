#pragma once

#include <filesystem>
#include <map>
#include <set>

#include "analysis/import/runs/file_names.hpp"
#include "analysis/import/runs/trace_file.hpp"

namespace tracelet::analysis {

/// Finds the files that stand for an output's name. It lists each folder once, since a shell may
/// name thousands of its files.
class output_finder {
 public:
  /// The output itself, its journals, and the parts of its rotations. None if there is nothing but
  /// the output, or if that exists and has no journal.
  trace_files files_for(std::string const& output) {
    std::error_code ignored;
    bool const exists = std::filesystem::exists(output, ignored);
    if (output == "-" || std::filesystem::is_other(output, ignored)) return {};
    trace_files files = journals_near(output);
    std::erase_if(files, [&](trace_file const& journal) { return journal.output != output; });
    if (files.empty() && exists) return {};
    if (exists) files.push_back(describe_file(output));
    for (std::string const& path : listing_for(output).numbered[output]) {
      if (trace_file part = describe_file(path); part.part != 0 && !part.is_dump)
        files.push_back(std::move(part));
    }
    // A tracer without zlib leaves ".gz" out.
    if (files.empty() && output.ends_with(".gz"))
      return files_for(std::string(without_suffix(output, ".gz")));
    return files;
  }

  /// Those named after the output, with or without a number. A forked child's is among them.
  trace_files journals_near(std::string const& output) {
    trace_files found;
    for (std::string const& path : listing_for(output).journals[output]) {
      if (trace_file file = describe_file(path); file.is_journal) found.push_back(std::move(file));
    }
    return found;
  }

  /// The files and journals of the processes that the output's own has started.
  trace_files children_of(std::string const& output, trace_file const& parent) {
    trace_files found = journals_near(output);
    for (std::string const& path : listing_for(output).with_pid[output])
      found.push_back(describe_file(path));
    std::erase_if(found, [&](trace_file const& file) {
      return !parent.is_identified() || file.process.pid == parent.process.pid ||
             (file.process.start_ns != parent.process.start_ns &&
              file.parent_pid != parent.process.pid);
    });
    return found;
  }

  /// The newest of those in which `record` gathers what will become the output. Empty if none is.
  std::string recording_folder(std::string const& output) {
    std::error_code gone;
    std::set<std::string> const& all = listing_for(output).recordings[output];
    auto const newest = std::ranges::max_element(all, {}, [&](std::string const& path) {
      return std::filesystem::last_write_time(path, gone);
    });
    return newest != all.end() ? *newest : "";
  }

 private:
  struct listing {
    std::map<std::string, std::set<std::string>> journals, numbered, with_pid,
        recordings;  // by the output
  };

  /// Its paths spell the folder as `output` does.
  listing& listing_for(std::string const& output) {
    std::string const folder(
        without_suffix(output, std::filesystem::path(output).filename().string()));
    auto const [entry, is_new] = listings_.try_emplace(folder);
    listing& found = entry->second;
    if (!is_new) return found;
    std::error_code ignored;
    for (auto const& file : std::filesystem::directory_iterator(folder + ".", ignored)) {
      std::string const path = folder + file.path().filename().string();
      if (marked_name const part(path, "n"); !part.number.empty())
        found.numbered[part.plain].insert(path);
      if (marked_name const child(path, ""); !child.number.empty())
        found.with_pid[child.plain].insert(path);
      if (std::size_t const at = path.rfind(recording_mark); at != path.npos)
        found.recordings[path.substr(0, at)].insert(path);
      if (!path.ends_with(journal_suffix)) continue;
      std::string const output_of_name(without_suffix(path, journal_suffix));
      found.journals[output_of_name].insert(path);
      found.journals[marked_name(output_of_name, "").plain].insert(path);
    }
    return found;
  }

  std::map<std::string, listing> listings_;  // by folder
};

}  // namespace tracelet::analysis
