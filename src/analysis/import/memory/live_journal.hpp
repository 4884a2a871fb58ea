#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <fstream>
#include <sstream>
#include <string>

namespace tracelet::analysis {

/// A journal whose program may still run. Its open spans then last until `now_ns`, since a program
/// that hangs has no later event to end them with.
struct live_journal {
  /// Only Linux tells. It is not so of a copy, nor once the pid is another program's.
  bool is_mapped_by(std::uint64_t pid) const {
    struct stat facts {};
    if (path.empty() || ::stat(path.c_str(), &facts) != 0) return false;
    std::ifstream mappings("/proc/" + std::to_string(pid) + "/maps");
    for (std::string line, skipped; std::getline(mappings, line);) {
      std::uint64_t inode = 0;
      std::istringstream(line) >> skipped >> skipped >> skipped >> skipped >> inode;
      if (inode == facts.st_ino) return true;
    }
    return false;
  }

  std::string path;
  std::int64_t now_ns = 0;  // since the Unix epoch, and from before the journal is read
};

}  // namespace tracelet::analysis
