#pragma once

#include <cstdint>
#include <tracelet/base/compiler.hpp>
#include <tracelet/platform/system.hpp>

#if TRACELET_DETAIL_LINUX
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#endif

// How long this thread has waited for a core, in all, while it was ready to run.

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail::platform {

inline constexpr std::uint64_t unknown_runqueue_ns = ~std::uint64_t{0};

#if TRACELET_DETAIL_LINUX

/// The file has three numbers: the time on a core, the time waiting for one, and the turns. A
/// kernel that does not keep them gives zeros.
///
/// It is opened for each reading. A descriptor that stayed open could be closed and reused by the
/// host, would outlive its thread, and in a forked child would tell of the parent.
inline std::uint64_t read_runqueue_ns() noexcept {
  int const hosts_error = errno;
  char text[72] = {};
  // Not the C library's wrappers, in which a thread can be cancelled.
  long const file =
      ::syscall(SYS_openat, AT_FDCWD, "/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC);
  if (file >= 0) {
    ::syscall(SYS_read, file, text, sizeof text - 1);
    ::syscall(SYS_close, file);
  }
  errno = hosts_error;
  char const* at = text;
  std::uint64_t numbers[3] = {};
  for (std::uint64_t& number : numbers) {
    for (; *at >= '0' && *at <= '9'; ++at) number = 10 * number + static_cast<unsigned>(*at - '0');
    if (*at == ' ') ++at;
  }
  return numbers[2] != 0 ? numbers[1] : unknown_runqueue_ns;
}

struct runqueue_reading {
  std::uint64_t time_ns;
  std::uint32_t switches;
  pid_t process;  // a forked child's counts begin again
};

TRACELET_DETAIL_LOCAL inline constinit thread_local runqueue_reading last_runqueue_reading{};

/// The time grows only when the thread gets a core back. So the file, which takes microseconds, is
/// read only if the thread's count of context `switches` has changed.
inline std::uint64_t runqueue_ns(std::uint32_t switches) noexcept {
  runqueue_reading& last = last_runqueue_reading;
  pid_t const process = ::getpid();
  if (last.process != process || last.switches != switches)
    last = {read_runqueue_ns(), switches, process};
  return last.time_ns;
}

#else

inline std::uint64_t runqueue_ns(std::uint32_t /*switches*/) noexcept {
  return unknown_runqueue_ns;
}

#endif

}  // namespace detail::platform
}  // namespace TRACELET_ABI
}  // namespace tracelet
