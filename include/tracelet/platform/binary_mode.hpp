#pragma once

#include <cstdio>
#include <tracelet/base/settings.hpp>

#if defined(_WIN32)
#include <fcntl.h>
#include <io.h>
#endif

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail::platform {

/// Stops Windows from translating line ends on a standard stream.
inline void use_binary_mode([[maybe_unused]] std::FILE* stream) noexcept {
#if defined(_WIN32)
  ::_setmode(::_fileno(stream), _O_BINARY);
#endif
}

}  // namespace detail::platform
}  // namespace TRACELET_ABI
}  // namespace tracelet
