#pragma once

#include <memory>

#include "analysis/base/library.hpp"

namespace tracelet::analysis {

class archive_folder;

/// The files of one trace: a single one, or several for `part_joiner`.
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

  /// Keeps the archive open that they are in, if any.
  std::shared_ptr<archive_folder const> archive;

 private:
  std::string name_;
  std::vector<std::string> paths_;
};

}  // namespace tracelet::analysis
