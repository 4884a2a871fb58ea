#pragma once

#include <tracelet/platform/system.hpp>

#if TRACELET_DETAIL_POSIX
#include <pthread.h>
#include <sched.h>

#include <csignal>
#include <cstdint>
#include <tracelet/platform/signal_mask.hpp>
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

class worker {
 public:
  /// The thread takes none of the host's signals. Any earlier one must have been joined.
  bool start(void* (*body)(void*), void* argument) noexcept {
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    ::pthread_sigmask(SIG_BLOCK, &all, &before);
    started_ = ::pthread_create(&thread_, nullptr, body, argument) == 0;
    restore_signal_mask(before);
    return started_;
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
    ns += wall_ns();
    timespec const until{static_cast<time_t>(ns / 1'000'000'000),
                         static_cast<long>(ns % 1'000'000'000)};
    mutex_.lock();
    if (!woken_) ::pthread_cond_timedwait(&wakeup_, mutex_.native(), &until);
    woken_ = false;
    mutex_.unlock();
  }

  /// In a forked child, where the thread does not exist.
  void reset() noexcept {
    mutex_.reset();
    ::pthread_cond_init(&wakeup_, nullptr);
    started_ = false;
  }

 private:
  pthread_t thread_{};
  mutex mutex_;
  pthread_cond_t wakeup_ = PTHREAD_COND_INITIALIZER;
  bool started_ = false, woken_ = false;
};

inline void yield() noexcept { ::sched_yield(); }

}  // namespace detail::platform
}  // namespace TRACELET_ABI
}  // namespace tracelet
#endif
