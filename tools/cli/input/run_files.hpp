#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <tracelet/analysis/trace_error.hpp>
#include <tuple>
#include <vector>
#include "common/library.hpp"

namespace tracelet::cli {

/// The files of one trace: a single one, or consecutive parts of a rotation.
class run_files {
 public:
  run_files(std::string path) : name_(path), paths_{std::move(path)} {}

  void add_part(std::string path) {
    paths_.push_back(std::move(path));
    name_ = paths_[0] + " and " + std::to_string(paths_.size() - 1) + " more";
  }

  /// For messages. Of a single file it is the path.
  std::string const& name() const noexcept { return name_; }
  std::vector<std::string> const& paths() const noexcept { return paths_; }

 private:
  std::string name_;
  std::vector<std::string> paths_;
};

struct part_of_run {
  std::tuple<std::int64_t, std::string, std::string> run;  // its start, host and pid
  std::int64_t number, complete_from_ns;
};

/// Nothing unless the file is a part of a rotation. It is read no further than its details, and a
/// pipe not at all.
std::optional<part_of_run> part_at(std::string const& path);

/// Joins the parts of each rotation, in the place of its earliest.
std::vector<run_files> join_parts(std::vector<std::string> const& paths, trace_notes& notes);

}  // namespace tracelet::cli
