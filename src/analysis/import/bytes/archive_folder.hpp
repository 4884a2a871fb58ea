#pragma once

#include <map>
#include <memory>

#include "analysis/base/temporary_file.hpp"
#include "analysis/import/bytes/byte_source.hpp"

namespace tracelet::analysis {

/// An archive of several traces, as a folder: "ranks.tar/0.json" is the path of one. A compressed
/// archive can be read only from its start, so they wait in one temporary file without a name.
class archive_folder {
 public:
  /// Null unless the path is such an archive, or a folder or a trace in any. While the result
  /// lives, `find` uses it.
  static std::shared_ptr<archive_folder const> open(std::string const& path);

  /// The folder that has this trace, or null if the path does not lead into an archive.
  static std::shared_ptr<archive_folder const> find(std::string const& path);

  /// The file that the path leads into, or else the path itself.
  static std::string file_of(std::string const& path);

  /// Those of its traces, sorted.
  std::vector<std::string> paths() const;
  trace_notes const& notes() const noexcept { return notes_; }

  // These take one of its paths.
  std::uint64_t size_of(std::string const& path) const { return traces_.at(path).size; }
  std::unique_ptr<byte_source> read(std::string const& path, progress_function on_progress) const;

 private:
  struct extent {
    std::uint64_t start, size;
    bool is_cut;
  };
  class source;

  static std::shared_ptr<archive_folder const> unpack(std::string const& path);
  void fill(std::string const& archive, std::string const& wanted);

  temporary_file bytes_;
  std::map<std::string, extent> traces_;
  trace_notes notes_;
};

}  // namespace tracelet::analysis
