#pragma once

#include <cstdint>
#include <tracelet/platform/system.hpp>

#if TRACELET_DETAIL_POSIX
#include <pthread.h>
#elif TRACELET_DETAIL_WINDOWS
#include <mutex>  // shows whether libstdc++ runs on winpthreads
#endif

// `thread_end_hook` calls a function when a thread that armed it ends. The function gets the value
// that it was armed with, because MinGW and macOS may have freed the thread's variables by then.

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail::platform {

#if TRACELET_DETAIL_POSIX || (TRACELET_DETAIL_WINDOWS && defined(_GLIBCXX_GCC_GTHR_POSIX_H))

/// A key's destructor runs after those of `thread_local` objects, which may still record.
template <void (*Function)(void*)>
class TRACELET_DETAIL_LOCAL thread_end_hook {
 public:
  static void open() noexcept { is_open = ::pthread_key_create(&key, &on_end) == 0; }
  /// `value` is an even address.
  static void arm(void* value) noexcept {
    if (is_open) ::pthread_setspecific(key, value);
  }
  /// Before the module with `Function` is unloaded.
  static void close() noexcept {
    if (is_open) ::pthread_key_delete(key);
    is_open = false;
  }

 private:
  // Other keys' destructors may record too, so the first round only asks for a second, which it
  // marks with an odd address.
  static void on_end(void* value) noexcept {
    auto* const address = static_cast<char*>(value);
    if (reinterpret_cast<std::uintptr_t>(value) % 2 != 0) return Function(address - 1);
    ::pthread_setspecific(key, address + 1);
  }

  static inline constinit pthread_key_t key{};
  static inline constinit bool is_open = false;
};

#else

template <void (*Function)(void*)>
struct thread_end_hook {
  static void open() noexcept {}
  static void arm(void* value) noexcept {
    // A destructor that records after ours arms again, and must not reach the dead object.
    thread_local void* armed = nullptr;
    struct at_end {
      ~at_end() {
        if (armed != nullptr) Function(armed);  // null if the variables were freed first
      }
    };
    bool const is_first = armed == nullptr;
    armed = value;
    if (!is_first) return;
    [[maybe_unused]] thread_local at_end const hook;
  }
  static void close() noexcept {}
};

#endif

}  // namespace detail::platform
}  // namespace TRACELET_ABI
}  // namespace tracelet
