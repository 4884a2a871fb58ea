#pragma once

#include <cstdio>
#include <tracelet/platform/system.hpp>

#if TRACELET_DETAIL_POSIX
#include <unistd.h>
#elif defined(_WIN32)
#include <fcntl.h>
#include <io.h>
#endif

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail::platform {

/// Whether `stream` goes to a terminal that takes ANSI escapes. Standard C++ cannot tell.
inline bool is_terminal([[maybe_unused]] std::FILE* stream) noexcept {
#if TRACELET_DETAIL_POSIX
  return ::isatty(::fileno(stream)) != 0;
#else
  return false;
#endif
}

/// Stops Windows from translating line ends on a standard stream.
inline void use_binary_mode([[maybe_unused]] std::FILE* stream) noexcept {
#if defined(_WIN32)
  ::_setmode(::_fileno(stream), _O_BINARY);
#endif
}

}  // namespace detail::platform
}  // namespace TRACELET_ABI
}  // namespace tracelet
