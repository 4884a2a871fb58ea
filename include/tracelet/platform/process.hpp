#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <span>
#include <string_view>
#include <tracelet/base/types.hpp>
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

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail::platform {

#if TRACELET_DETAIL_POSIX

inline std::uint32_t process_id() noexcept { return static_cast<std::uint32_t>(::getpid()); }

TRACELET_DETAIL_INLINE std::string_view host_name(std::span<char> buffer) noexcept {
  buffer.back() = '\0';
  return ::gethostname(buffer.data(), buffer.size() - 1) == 0 ? buffer.data() : "";
}

TRACELET_DETAIL_INLINE std::string_view thread_name(std::span<char> buffer) noexcept {
#if TRACELET_DETAIL_LINUX && !defined(__GLIBC__)
  // pthread_getname_np needs Android's API 26, or musl 1.2.3. And musl's <sys/prctl.h> clashes with
  // the kernel's header, which the host may include.
  constexpr long get_name = 16;
  constexpr std::size_t name_size = 16;
  bool const worked =
      buffer.size() >= name_size && ::syscall(SYS_prctl, get_name, buffer.data()) == 0;
  return worked ? buffer.data() : "";
#else
  return ::pthread_getname_np(::pthread_self(), buffer.data(), buffer.size()) == 0 ? buffer.data()
                                                                                   : "";
#endif
}

inline void print_error(std::string_view text) noexcept {
  write_all(STDERR_FILENO, text, host_patience_ms);
}

#if TRACELET_DETAIL_LINUX
inline std::uint32_t thread_id() noexcept {
  return static_cast<std::uint32_t>(::syscall(SYS_gettid));
}
inline bool is_privileged() noexcept { return ::getauxval(AT_SECURE) != 0; }
#else
inline std::uint32_t thread_id() noexcept {
  std::uint64_t id = 0;
  ::pthread_threadid_np(nullptr, &id);
  return static_cast<std::uint32_t>(id);
}
inline bool is_privileged() noexcept { return ::issetugid() != 0; }
#endif

inline std::string_view program_name(std::span<char> /*buffer*/) noexcept {
#if TRACELET_DETAIL_LINUX && !TRACELET_DETAIL_ANDROID
  return program_invocation_short_name;
#else
  char const* const name = ::getprogname();
  return name != nullptr ? name : "";
#endif
}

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

#endif

// Microsoft's library deprecates `getenv` and `strerror` for versions that need a buffer.
#if defined(_MSC_VER) && defined(__clang__)
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wdeprecated-declarations"
#elif defined(_MSC_VER)
#pragma warning(push)
#pragma warning(disable : 4996)
#endif

#if !TRACELET_DETAIL_WINDOWS
/// An environment variable. A set-uid program has none, or its user could make it write anywhere.
TRACELET_DETAIL_COLD inline std::string_view setting(char const* name) noexcept {
  char const* const value = is_privileged() ? nullptr : std::getenv(name);
  return value != nullptr ? value : "";
}
#endif

/// What an `errno` value means. glibc's `strerror` takes locks to translate it, which a forked
/// child may have inherited from a thread that no longer exists.
TRACELET_DETAIL_COLD inline char const* error_text(int code) noexcept {
#if TRACELET_DETAIL_LINUX && defined(__GLIBC__) && (__GLIBC__ > 2 || __GLIBC_MINOR__ >= 32)
  if (char const* const text = ::strerrordesc_np(code)) return text;
#endif
  return std::strerror(code);
}

#if defined(_MSC_VER) && defined(__clang__)
#pragma clang diagnostic pop
#elif defined(_MSC_VER)
#pragma warning(pop)
#endif

/// The working folder at one moment, with a separator at its end. Empty if it is not known. It
/// needs no heap where `storage::fixed` promises that.
class working_folder {
 public:
  // Not `= default`, which would zero the text.
  working_folder() noexcept {}  // NOLINT(modernize-use-equals-default)

  TRACELET_DETAIL_COLD void note() noexcept {
    size_ = 0;
#if TRACELET_DETAIL_POSIX
    if (::getcwd(text_, sizeof text_ - 1) != nullptr) size_ = std::strlen(text_);
#else
    ignore_exceptions([&] {
      text_buffer const path = follow_links(".");
      if (is_absolute(path.c_str())) size_ = path.view().copy(text_, sizeof text_ - 1);
    });
#endif
    if (size_ != 0 && !is_separator(text_[size_ - 1])) text_[size_++] = '/';
  }

  std::string_view view() const noexcept { return {text_, size_}; }

 private:
  std::size_t size_ = 0;
  char text_[4096];
};

/// Linux takes the TSC off its list of clock sources when it finds that cores disagree or that the
/// rate varies. AArch64's counter is steady by design.
TRACELET_DETAIL_COLD inline bool counter_is_reliable() noexcept {
#if TRACELET_DETAIL_TSC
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

}  // namespace detail::platform
}  // namespace TRACELET_ABI
}  // namespace tracelet
