#pragma once

#include <tracelet/platform/system.hpp>

#if TRACELET_DETAIL_POSIX
#include <pthread.h>
#endif

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail::platform {

/// The C library forgets the handlers when the module that called this is unloaded.
TRACELET_DETAIL_LOCAL inline void on_fork([[maybe_unused]] void (*before)(),
                                          [[maybe_unused]] void (*in_parent)(),
                                          [[maybe_unused]] void (*in_child)()) noexcept {
#if TRACELET_DETAIL_POSIX
  ::pthread_atfork(before, in_parent, in_child);
#endif
}

}  // namespace detail::platform
}  // namespace TRACELET_ABI
}  // namespace tracelet
