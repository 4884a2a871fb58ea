#pragma once

#include <tracelet/platform/system.hpp>

#if TRACELET_DETAIL_POSIX
#include <poll.h>
#include <semaphore.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdint>
#include <tracelet/platform/atomic.hpp>
#include <tracelet/platform/time.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail::platform {

/// What a signal handler leaves for a thread. All that the handler calls is async-signal-safe.
/// There is no pipe, since a daemon would close it and reuse its number.
struct signal_inbox {
  static constexpr int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2};

  /// Before the handler is installed, and in a forked child.
  TRACELET_DETAIL_INLINE void open() noexcept {
#if TRACELET_DETAIL_LINUX
    ::sem_init(&posted, 0, 0);
#endif
    flips = dumps = ending = 0;
    store_release(reader, ::getpid());
  }

  TRACELET_DETAIL_INLINE void receive(int number) noexcept {
    bool const ends = number != SIGUSR1 && number != SIGUSR2;
    if (load_acquire(reader) != ::getpid()) {  // a child that no fork handler has seen
      if (ends) die_by(number);
    } else if (ends) {
      receive_end(number);
    } else {
      add_to(number == SIGUSR1 ? flips : dumps, 1);
      post();
    }
  }

  /// The signal that is to end the process, or 0.
  int ending_signal() const noexcept {
    return static_cast<int>(load_relaxed(ending) % signal_limit);
  }

  /// As if there were no handler.
  [[noreturn]] TRACELET_DETAIL_COLD static void die_by(int number) noexcept {
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    ::signal(number, SIG_DFL);
    ::pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
    ::raise(number);
    ::_exit(128 + number);  // the first process of a container ignores its own signal
  }

#if TRACELET_DETAIL_LINUX
  void post() noexcept { ::sem_post(&posted); }
  /// For two seconds at most.
  TRACELET_DETAIL_INLINE void wait() noexcept {
    timespec const until{::time(nullptr) + 2, 0};
    ::sem_timedwait(&posted, &until);
  }
  sem_t posted;
#else
  // macOS has no unnamed semaphores.
  static void post() noexcept {}
  static void wait() noexcept { ::poll(nullptr, 0, 50); }
#endif

  pid_t reader;
  std::uint32_t flips, dumps;  // so far
  std::uint32_t ending;        // the signal, and above it the millisecond at which it came

 private:
  static constexpr std::uint32_t signal_limit = 32;

  TRACELET_DETAIL_COLD static std::uint32_t now() noexcept {
    return static_cast<std::uint32_t>(steady_ns() / 1'000'000) * signal_limit;
  }

  TRACELET_DETAIL_INLINE void receive_end(int number) noexcept {
    std::uint32_t first = 0;
    std::uint32_t const came = now();
    // `timeout` and launchers send one signal twice, which is no second Ctrl-C.
    if (!compare_exchange(ending, first, came + static_cast<std::uint32_t>(number)) &&
        number == SIGINT &&
        static_cast<std::int32_t>(came - first) > 20 * static_cast<std::int32_t>(signal_limit)) {
      die_by(SIGINT);
    }
    post();
    // The program expects no EINTR from this signal, so its thread stays here. But not for good:
    // it may hold a lock that the write needs.
    while (now() - came < 1000 * signal_limit) ::poll(nullptr, 0, 10);
  }
};

}  // namespace detail::platform
}  // namespace TRACELET_ABI
}  // namespace tracelet
#endif
