#pragma once

#include <tracelet/platform/system.hpp>

// All implementations offer the same. Paths are UTF-8, and errors are errno values, 0 for none.
//
//   file                    an unbuffered file that child programs do not inherit
//   is_stream(path)         a pipe or a device, which must be written in place
//   follow_links(path)      the file that a rename must replace
//   make_folders_for(path), replace_file(from, to), remove_file(path)
//   was_written_since(path, time)   false where the system cannot tell
//   file_claim              marks a name as this run's, so that another tracer leaves it alone

#if TRACELET_DETAIL_POSIX
#include <tracelet/platform/file_posix.hpp>
#elif TRACELET_DETAIL_WINDOWS
#include <tracelet/platform/file_windows.hpp>
#else
#include <tracelet/platform/file_portable.hpp>
#endif

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail::platform {

constexpr bool is_separator(char c) noexcept {
  return c == '/' || (TRACELET_DETAIL_WINDOWS && c == '\\');
}

}  // namespace detail::platform
}  // namespace TRACELET_ABI
}  // namespace tracelet
