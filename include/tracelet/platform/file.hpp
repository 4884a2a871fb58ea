#pragma once

#include <cerrno>
#include <climits>
#include <tracelet/platform/system.hpp>

// All implementations offer the same. Paths are UTF-8, and errors are errno values, 0 for none.
//
//   file                    an unbuffered file that child programs do not inherit. `write` takes
//                           what it has written off its argument.
//   permissions_of(path)    `create(a, permissions_of(b))` makes a file no more readable than b
//   is_taken(path)          whether anything has this name. It needs no descriptor, and no right to
//                           read the file.
//   stamp_of(path)          differs for another file and, where the system can tell, after any
//                           change of this one. 0 for what is no regular file.
//   is_stream(path)         a pipe or a device, which must be written in place
//   follow_links(path)      the file that a rename must replace
//   make_folders_for(path), replace_file(from, to), remove_file(path)
//   is_mounted(path, folder)        a file of another file system than its folder
//   was_written_since(path, time)   false where the system cannot tell
//   held_signals            for steps that a signal must not come between
//   file_claim              marks a name as this run's, so that another tracer leaves it alone

#if TRACELET_DETAIL_POSIX
#include <tracelet/platform/file_claim_posix.hpp>
#include <tracelet/platform/file_posix.hpp>
#include <tracelet/platform/path_posix.hpp>
#include <tracelet/platform/signals/mask.hpp>
#elif TRACELET_DETAIL_WINDOWS
#include <tracelet/platform/file_windows.hpp>
#else
#include <tracelet/platform/file_portable.hpp>
#endif

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail::platform {

constexpr bool is_absolute(char const* path) noexcept {
  return path[0] == '/' ||
         (!TRACELET_DETAIL_POSIX && (path[0] == '\\' || (path[0] != '\0' && path[1] == ':')));
}

/// For how long a pipe or a socket may take nothing. A traced program must not hang on its reader.
inline constexpr int host_patience_ms = 5000, endless_patience_ms = INT_MAX;

/// Permissions are POSIX's bits, so `&` gives what two files both allow. A name with no file sets
/// no limit.
inline constexpr unsigned usual_permissions = ~0U, owner_may_write = 0200;

#if defined(EDQUOT)
inline constexpr int over_quota = EDQUOT;
#else
inline constexpr int over_quota = ENOSPC;
#endif

constexpr bool is_separator(char c) noexcept {
  return c == '/' || (TRACELET_DETAIL_WINDOWS && c == '\\');
}

}  // namespace detail::platform
}  // namespace TRACELET_ABI
}  // namespace tracelet
