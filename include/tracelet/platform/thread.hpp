#pragma once

#include <tracelet/platform/system.hpp>

// All implementations offer the same. POSIX has its own because <mutex> and <thread> are slow to
// compile, and know nothing of fork, signals or cancellation.
//
//   mutex              with `reset`, for a forked child whose other threads are gone
//   uninterrupted      while it lives, this thread cannot be cancelled
//   worker             a background thread that sleeps until it is woken or a time has passed

#if TRACELET_DETAIL_POSIX
#include <tracelet/platform/thread_posix.hpp>
#elif TRACELET_DETAIL_WINDOWS
#include <tracelet/platform/thread_windows.hpp>
#else
#include <tracelet/platform/thread_portable.hpp>
#endif

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail::platform {

#if !TRACELET_DETAIL_CANCELS_THREADS
struct uninterrupted {
  // Not `= default`, or Clang would call a member of this type unused.
  uninterrupted() noexcept {}  // NOLINT(modernize-use-equals-default)
};

#endif

class lock {
 public:
  explicit lock(mutex& held) noexcept : held_(&held) { held.lock(); }
  lock(lock const&) = delete;
  lock& operator=(lock const&) = delete;
  ~lock() { held_->unlock(); }

 private:
  mutex* held_;
};

}  // namespace detail::platform
}  // namespace TRACELET_ABI
}  // namespace tracelet
