#pragma once

#include <tracelet/platform/system.hpp>

#if TRACELET_DETAIL_POSIX
#include <pthread.h>
#include <sched.h>

#include <csignal>
#include <cstdint>
#include <tracelet/platform/signals/mask.hpp>
#include <tracelet/platform/time.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail::platform {

class mutex {
 public:
  void lock() noexcept { ::pthread_mutex_lock(&native_); }
  bool try_lock() noexcept { return ::pthread_mutex_trylock(&native_) == 0; }
  void unlock() noexcept { ::pthread_mutex_unlock(&native_); }
  void reset() noexcept { ::pthread_mutex_init(&native_, nullptr); }
  pthread_mutex_t* native() noexcept { return &native_; }

 private:
  pthread_mutex_t native_ = PTHREAD_MUTEX_INITIALIZER;
};

#if TRACELET_DETAIL_CANCELS_THREADS
class uninterrupted {
 public:
  uninterrupted() noexcept { ::pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &before_); }
  uninterrupted(uninterrupted const&) = delete;
  uninterrupted& operator=(uninterrupted const&) = delete;
  ~uninterrupted() { ::pthread_setcancelstate(before_, &before_); }

 private:
  int before_ = 0;
};
#endif

/// The thread takes none of the host's signals.
TRACELET_DETAIL_COLD inline bool start_thread(pthread_t& thread, void* (*body)(void*),
                                              void* argument) noexcept {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  ::pthread_sigmask(SIG_BLOCK, &all, &before);
  bool const has_started = ::pthread_create(&thread, nullptr, body, argument) == 0;
  restore_signal_mask(before);
  return has_started;
}

class worker {
 public:
  worker() noexcept { reset(); }

  /// Any earlier thread must have been joined.
  bool start(void* (*body)(void*), void* argument) noexcept {
    return started_ = start_thread(thread_, body, argument);
  }

  void join() noexcept {
    if (started_ && ::pthread_equal(thread_, ::pthread_self()) == 0) {
      ::pthread_join(thread_, nullptr);
    }
    started_ = false;
  }

  void wake() noexcept {
    mutex_.lock();
    woken_ = true;
    ::pthread_cond_signal(&wakeup_);
    mutex_.unlock();
  }

  void sleep(std::uint64_t ns) noexcept {
#if !defined(__APPLE__)
    ns += steady_ns();
#endif
    timespec const until{static_cast<time_t>(ns / 1'000'000'000),
                         static_cast<long>(ns % 1'000'000'000)};
    mutex_.lock();
#if defined(__APPLE__)
    if (!woken_) ::pthread_cond_timedwait_relative_np(&wakeup_, mutex_.native(), &until);
#else
    if (!woken_) ::pthread_cond_timedwait(&wakeup_, mutex_.native(), &until);
#endif
    woken_ = false;
    mutex_.unlock();
  }

  /// In a forked child, where the thread does not exist.
  void reset() noexcept {
    mutex_.reset();
    pthread_condattr_t settings;
    ::pthread_condattr_init(&settings);
#if !defined(__APPLE__)
    ::pthread_condattr_setclock(&settings, CLOCK_MONOTONIC);  // the wall clock may be set back
#endif
    ::pthread_cond_init(&wakeup_, &settings);
    ::pthread_condattr_destroy(&settings);
    started_ = false;
  }

 private:
  pthread_t thread_{};
  mutex mutex_;
  pthread_cond_t wakeup_{};
  bool started_ = false, woken_ = false;
};

inline void yield() noexcept { ::sched_yield(); }

}  // namespace detail::platform
}  // namespace TRACELET_ABI
}  // namespace tracelet
#endif
