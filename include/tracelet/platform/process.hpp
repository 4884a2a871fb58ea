#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <span>
#include <string_view>
#include <tracelet/platform/file.hpp>
#include <tracelet/platform/time.hpp>

#if TRACELET_DETAIL_POSIX
#include <pthread.h>
#include <unistd.h>
#elif TRACELET_DETAIL_WINDOWS
#include <tracelet/platform/process_windows.hpp>
#endif
#if TRACELET_DETAIL_LINUX
#include <sys/auxv.h>
#include <sys/syscall.h>
#endif

// What the process can learn of itself. Text is returned in the caller's buffer, since
// storage::fixed may use no heap, and is empty if unknown.

namespace tracelet::inline TRACELET_ABI::detail::platform {

#if TRACELET_DETAIL_POSIX

inline std::uint32_t process_id() noexcept { return static_cast<std::uint32_t>(::getpid()); }

inline std::string_view host_name(std::span<char> buffer) noexcept {
  buffer.back() = '\0';
  return ::gethostname(buffer.data(), buffer.size() - 1) == 0 ? buffer.data() : "";
}

inline std::string_view thread_name(std::span<char> buffer) noexcept {
  return ::pthread_getname_np(::pthread_self(), buffer.data(), buffer.size()) == 0 ? buffer.data()
                                                                                   : "";
}

inline void print_error(std::string_view text) noexcept { write_all(STDERR_FILENO, text); }

inline std::tm utc_time(std::time_t seconds) noexcept {
  std::tm parts{};
  ::gmtime_r(&seconds, &parts);
  return parts;
}

#if TRACELET_DETAIL_LINUX
inline std::uint32_t thread_id() noexcept {
  return static_cast<std::uint32_t>(::syscall(SYS_gettid));
}
inline std::string_view program_name(std::span<char> /*buffer*/) noexcept {
  return program_invocation_short_name;
}
inline bool is_privileged() noexcept { return ::getauxval(AT_SECURE) != 0; }
#else
inline std::uint32_t thread_id() noexcept {
  std::uint64_t id = 0;
  ::pthread_threadid_np(nullptr, &id);
  return static_cast<std::uint32_t>(id);
}
inline std::string_view program_name(std::span<char> /*buffer*/) noexcept {
  return ::getprogname();
}
inline bool is_privileged() noexcept { return ::issetugid() != 0; }
#endif

#else

#if !TRACELET_DETAIL_WINDOWS
/// Standard C++ knows no process id, so the time of the first call stands in for it.
TRACELET_DETAIL_SHARED inline std::uint32_t process_id() noexcept {
  static auto const id = static_cast<std::uint32_t>(wall_ns() / 1000 % 999'999'937) + 1;
  return id;
}
/// 0 asks the tracer to number the threads itself.
inline std::uint32_t thread_id() noexcept { return 0; }
inline std::string_view host_name(std::span<char> /*buffer*/) noexcept { return ""; }
inline std::string_view program_name(std::span<char> /*buffer*/) noexcept { return "program"; }
inline bool is_privileged() noexcept { return false; }
#endif

inline std::string_view thread_name(std::span<char> /*buffer*/) noexcept { return ""; }

inline void print_error(std::string_view text) noexcept {
  std::fwrite(text.data(), 1, text.size(), stderr);
}

inline std::tm utc_time(std::time_t seconds) noexcept {
  using namespace std::chrono;
  sys_seconds const time{std::chrono::seconds(seconds)};
  year_month_day const date(floor<days>(time));
  hh_mm_ss const clock(time - floor<days>(time));
  std::tm parts{};
  parts.tm_year = static_cast<int>(date.year()) - 1900;
  parts.tm_mon = static_cast<int>(static_cast<unsigned>(date.month())) - 1;
  parts.tm_mday = static_cast<int>(static_cast<unsigned>(date.day()));
  parts.tm_hour = static_cast<int>(clock.hours().count());
  parts.tm_min = static_cast<int>(clock.minutes().count());
  parts.tm_sec = static_cast<int>(clock.seconds().count());
  return parts;
}

#endif

#if !TRACELET_DETAIL_WINDOWS
/// An environment variable. A set-uid program has none, or its user could make it write anywhere.
TRACELET_DETAIL_COLD inline std::string_view setting(char const* name) noexcept {
  char const* const value = is_privileged() ? nullptr : std::getenv(name);
  return value != nullptr ? value : "";
}
#endif

/// Linux takes the TSC off its list of clock sources when it finds that cores disagree or that the
/// rate varies. AArch64's counter is steady by design.
TRACELET_DETAIL_COLD inline bool counter_is_reliable() noexcept {
#if TRACELET_DETAIL_COUNTER && defined(__x86_64__)
  if (counter() >> 62U != 0) return false;  // records have no room for the top bit
#if TRACELET_DETAIL_LINUX
  int const list = ::open("/sys/devices/system/clocksource/clocksource0/available_clocksource",
                          O_RDONLY | O_CLOEXEC);
  if (list < 0) return true;
  char names[256]{};
  bool const unread = ::read(list, names, sizeof names - 1) <= 0;
  ::close(list);
  return unread || std::strstr(names, "tsc ") == names || std::strstr(names, " tsc ") != nullptr;
#endif
#endif
  return true;
}

}
