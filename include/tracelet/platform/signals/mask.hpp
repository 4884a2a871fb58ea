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

/// While this lives, signals for this thread wait.
class held_signals {
 public:
  TRACELET_DETAIL_INLINE held_signals() noexcept {
    sigset_t all;
    sigfillset(&all);
    ::pthread_sigmask(SIG_BLOCK, &all, &before_);
  }
  held_signals(held_signals const&) = delete;
  held_signals& operator=(held_signals const&) = delete;
  TRACELET_DETAIL_INLINE ~held_signals() { restore_signal_mask(before_); }

 private:
  sigset_t before_;
};

}  // namespace detail::platform
}  // namespace TRACELET_ABI
}  // namespace tracelet
#endif
