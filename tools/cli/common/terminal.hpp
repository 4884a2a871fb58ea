#pragma once

#include <cstdio>
#include <tracelet/platform/system.hpp>

#if TRACELET_DETAIL_POSIX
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

}  // namespace tracelet::cli
