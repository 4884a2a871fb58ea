#pragma once

#include <tracelet/platform/system.hpp>

#if TRACELET_DETAIL_POSIX
#include <pthread.h>

#include <csignal>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail::platform {

/// Undoes a SIG_BLOCK on this thread.
TRACELET_DETAIL_INLINE void restore_signal_mask(sigset_t const& before) noexcept {
#if TRACELET_DETAIL_ANDROID && !defined(__LP64__)
  // This set is one word with no room for real-time signals, so SIG_SETMASK would unblock them.
  sigset_t const others = ~before;
  ::pthread_sigmask(SIG_UNBLOCK, &others, nullptr);
#else
  ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
#endif
}

}  // namespace detail::platform
}  // namespace TRACELET_ABI
}  // namespace tracelet
#endif
