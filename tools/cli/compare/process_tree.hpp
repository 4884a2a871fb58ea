#pragma once

#include <sys/types.h>

#include <set>

#include "common/library.hpp"

// What /proc tells of the processes below this command. Orphans become its children, so none
// escapes.
namespace tracelet::cli {

std::vector<pid_t> descendants();

/// Whether any thread of a process group is running, or could.
bool is_busy(pid_t group);

/// What a program was seen to use, that another may need too.
struct used_things {
  /// Adds what the descendants have open now. Their files in `own_folder` do not count.
  void look(std::string const& own_folder);

  /// Why the two cannot be alive at once. Empty if they can.
  std::string conflict_with(used_things const& other) const;

  std::set<std::string> written_files;
  bool has_device = false, has_network = false;
  std::uint64_t memory_kib = 0;  // the most, without mapped files
};

}  // namespace tracelet::cli
