#pragma once

#include <tracelet/platform/system.hpp>

#if TRACELET_DETAIL_POSIX
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <csignal>
#include <string_view>
#include <tracelet/platform/signals/mask.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail::platform {

/// A closed pipe and a file size limit raise signals that would end the host. While this lives,
/// they are plain errors on this thread.
class quiet_signals {
 public:
  TRACELET_DETAIL_COLD quiet_signals() noexcept {
    sigset_t quiet;
    sigemptyset(&quiet);
    for (int const number : numbers) sigaddset(&quiet, number);
    pthread_sigmask(SIG_BLOCK, &quiet, &before_);
  }
  quiet_signals(quiet_signals const&) = delete;
  quiet_signals& operator=(quiet_signals const&) = delete;
  TRACELET_DETAIL_COLD ~quiet_signals() {
    sigset_t set;
    for (int number : numbers) {
      sigpending(&set);
      if (sigismember(&set, number) != 1 || sigismember(&before_, number) == 1) continue;
      sigemptyset(&set);
      sigaddset(&set, number);
      sigwait(&set, &number);
    }
    restore_signal_mask(before_);
  }

 private:
  static constexpr int numbers[] = {SIGPIPE, SIGXFSZ};
  sigset_t before_{};
};

#if defined(F_SETNOSIGPIPE)
/// macOS sends SIGPIPE to the process, so another thread would take it. The flag is put back,
/// because the host's own descriptor for a standard stream shares it.
class quiet_pipe {
 public:
  explicit quiet_pipe(int descriptor) noexcept
      : descriptor_(descriptor), was_loud_(::fcntl(descriptor, F_GETNOSIGPIPE) == 0) {
    if (was_loud_) ::fcntl(descriptor_, F_SETNOSIGPIPE, 1);
  }
  quiet_pipe(quiet_pipe const&) = delete;
  quiet_pipe& operator=(quiet_pipe const&) = delete;
  ~quiet_pipe() {
    if (was_loud_) ::fcntl(descriptor_, F_SETNOSIGPIPE, 0);
  }

 private:
  int descriptor_;
  bool was_loud_;
};
#endif

/// `rest` keeps what was not written. With a patience, a pipe or a socket that takes nothing for
/// that long is ETIMEDOUT.
TRACELET_DETAIL_COLD inline int write_all(int descriptor, std::string_view& rest,
                                          int patience_ms) noexcept {
  quiet_signals const quiet;
#if defined(F_SETNOSIGPIPE)
  quiet_pipe const no_sigpipe(descriptor);
#endif
  for (int waits = 0; !rest.empty();) {
    // The host may share the descriptor's flags, so it may block, but not for this much.
    std::size_t const size = patience_ms >= 0 && rest.size() > PIPE_BUF ? PIPE_BUF : rest.size();
    if (pollfd ready{descriptor, POLLOUT, 0};
        patience_ms >= 0 && ::poll(&ready, 1, patience_ms / 50) <= 0) {
      if (++waits > 50) return ETIMEDOUT;
      continue;
    }
    ssize_t const written = ::write(descriptor, rest.data(), size);
    if (written < 0 && errno != EINTR && (errno != EAGAIN || patience_ms < 0)) return errno;
    if (written > 0) rest.remove_prefix(static_cast<std::size_t>(written));
    waits = 0;
  }
  return 0;
}

}  // namespace detail::platform
}  // namespace TRACELET_ABI
}  // namespace tracelet
#endif
