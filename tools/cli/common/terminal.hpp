#pragma once

#include <cstdio>
#include <tracelet/platform/system.hpp>

#if TRACELET_DETAIL_POSIX
#include <sys/ioctl.h>
#include <unistd.h>
#endif

namespace tracelet::cli {

/// Whether `stream` goes to a terminal that takes ANSI escapes. Standard C++ cannot tell.
inline bool is_terminal([[maybe_unused]] std::FILE* stream) noexcept {
#if TRACELET_DETAIL_POSIX
  return ::isatty(::fileno(stream)) != 0;
#else
  return false;
#endif
}

inline std::size_t terminal_height([[maybe_unused]] std::FILE* stream) noexcept {
#if TRACELET_DETAIL_POSIX
  if (winsize size{}; ::ioctl(::fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_row != 0)
    return size.ws_row;
#endif
  return 24;
}

}  // namespace tracelet::cli
