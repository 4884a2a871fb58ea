#pragma once

#include <tracelet/platform/system.hpp>

#if TRACELET_DETAIL_POSIX
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <tracelet/base/fixed_string.hpp>
#include <tracelet/base/text_buffer.hpp>
#include <tracelet/platform/large_files.hpp>
#include <tracelet/platform/time.hpp>

// What is asked of a file, or done to it, by its path alone.

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail::platform {

inline std::uint64_t modified_ns(file_info const& info) noexcept {
#if defined(__APPLE__)
  timespec const time = info.st_mtimespec;
#else
  timespec const time = info.st_mtim;
#endif
  return static_cast<std::uint64_t>(time.tv_sec) * 1'000'000'000 +
         static_cast<std::uint64_t>(time.tv_nsec);
}

/// The descriptor that a path such as "/dev/stdout" stands for, or -1.
TRACELET_DETAIL_COLD inline int named_descriptor(std::string_view path) noexcept {
  text_parts const names = {"/dev/stdin", "/dev/stdout", "/dev/stderr", "/dev/fd/",
                            "/proc/self/fd/"};
  std::size_t const found = find_prefix(path, names);
  if (found == names.size()) return -1;
  path.remove_prefix(names.begin()[found].size());
  auto number = static_cast<std::int64_t>(found);
  return (found <= STDERR_FILENO ? path.empty() : parse_count(path, number))
             ? static_cast<int>(number)
             : -1;
}

/// A file that this user may not read is another's secret, so it counts as one not to be written.
TRACELET_DETAIL_INLINE unsigned permissions_of(char const* path) noexcept {
  file_info info;
  if (!look_up(path, info) || !S_ISREG(info.st_mode)) return ~0U;
  bool const is_secret = ::faccessat(AT_FDCWD, path, R_OK, AT_EACCESS) != 0 && errno == EACCES;
  return info.st_mode & (is_secret ? 0400U : 0777U);
}

inline bool is_taken(char const* path) noexcept {
  file_info info;
  return look_up(path, info);
}

inline std::uint64_t stamp_of(char const* path) noexcept {
  file_info info;
  if (!look_up(path, info) || !S_ISREG(info.st_mode)) return 0;
  return (std::uint64_t{info.st_ino} * 31 + static_cast<std::uint64_t>(info.st_size)) * 31 +
         modified_ns(info);
}

TRACELET_DETAIL_COLD inline bool is_stream(char const* path) noexcept {
  if (named_descriptor(path) >= 0) return true;  // even if it leads to a regular file
  file_info info;
  return look_up(path, info) && !S_ISREG(info.st_mode) && !S_ISDIR(info.st_mode);
}

TRACELET_DETAIL_COLD inline text_buffer follow_links(char const* path) {
  char text[4096];
  text_buffer target{path};
  // `realpath` fails at a link to a file that is yet to be made.
  for (int links = 0; links < 40; ++links) {
    if (::realpath(target.c_str(), text) != nullptr) return {text};
    ssize_t const size = ::readlink(target.c_str(), text, sizeof text);
    if (size <= 0) break;
    target = text_buffer{text[0] == '/' ? "" : folder_of(target),
                         {text, static_cast<std::size_t>(size)}};
  }
  return target;
}

TRACELET_DETAIL_INLINE bool is_mounted(char const* path, char const* folder) noexcept {
  file_info own;
  file_info around;
  return look_up(path, own) && S_ISREG(own.st_mode) && look_up(folder, around) &&
         own.st_dev != around.st_dev;
}

TRACELET_DETAIL_COLD inline int make_folders_for(char const* path) {
  for (std::size_t at = 0; path[at] != '\0'; ++at) {
    if (at == 0 || path[at] != '/') continue;
    text_buffer const folder{std::string_view(path, at)};
    if (::mkdir(folder.c_str(), 0777) != 0 && errno != EEXIST) return errno;
  }
  return 0;
}

TRACELET_DETAIL_INLINE int replace_file(char const* from, char const* to) noexcept {
  return ::rename(from, to) != 0 ? errno : 0;
}

inline void remove_file(char const* path) noexcept { ::unlink(path); }

/// Whether something was written to `path` between `since_ns`, by the wall clock, and now.
TRACELET_DETAIL_COLD inline bool was_written_since(char const* path,
                                                   std::int64_t since_ns) noexcept {
  file_info info;
  if (!look_up(path, info) || !S_ISREG(info.st_mode) || info.st_size == 0) return false;
  // Unsigned, so that a time before the start wraps around.
  auto const since = static_cast<std::uint64_t>(since_ns);
  return modified_ns(info) - since <= wall_ns() - since;
}

}  // namespace detail::platform
}  // namespace TRACELET_ABI
}  // namespace tracelet
#endif
