#pragma once

#include <cstdint>
#include <cstdlib>
#include <new>
#include <tracelet/platform/system.hpp>

#if TRACELET_DETAIL_POSIX
#include <pthread.h>
#elif TRACELET_DETAIL_WINDOWS
#include <mutex>  // shows whether libstdc++ runs on winpthreads
#endif

// `thread_end_hook` calls a function, unless that is null, when a thread that armed it ends. The
// function passes its argument to `armed_value`. That gives what the hook was armed with, because
// MinGW and macOS may have freed the thread's variables by then, or null if another call will
// follow.

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail::platform {

#if TRACELET_DETAIL_POSIX || (TRACELET_DETAIL_WINDOWS && defined(_GLIBCXX_GCC_GTHR_POSIX_H))

/// A key's destructor runs after those of `thread_local` objects, which may still record.
class thread_end_hook {
 public:
  TRACELET_DETAIL_INLINE explicit thread_end_hook(void (*function)(void*)) noexcept
      : is_open_(function != nullptr && ::pthread_key_create(&key_, function) == 0) {}

  /// `value` is an even address. False if the function will not be called.
  TRACELET_DETAIL_INLINE bool arm(void* value) const noexcept {
    return is_open_ && ::pthread_setspecific(key_, value) == 0;
  }

  // Other keys' destructors may record too, so the first round only asks for a second, which it
  // marks with an odd address.
  TRACELET_DETAIL_INLINE void* armed_value(void* argument) const noexcept {
    auto* const address = static_cast<char*>(argument);
    if (reinterpret_cast<std::uintptr_t>(argument) % 2 != 0) return address - 1;
    arm(address + 1);
    return nullptr;
  }

  /// Before the module with the function is unloaded.
  TRACELET_DETAIL_INLINE void close() noexcept {
    if (is_open_) ::pthread_key_delete(key_);
    is_open_ = false;
  }

 private:
  pthread_key_t key_{};
  bool is_open_;
};

#else

class thread_end_hook {
 public:
  explicit thread_end_hook(void (*function)(void*)) noexcept : function_(function) {}

  bool arm(void* value) const noexcept {
    // A destructor that records after ours arms again, and must not reach the dead object.
    thread_local call* newest = nullptr;
    thread_local bool has_ended = false;
    struct at_end {
      ~at_end() {
        has_ended = true;
        while (call const* const next = newest) {  // null if the variables were freed first
          newest = next->older;
          next->function(next->value);
          std::free(const_cast<call*>(next));
        }
      }
    };
    if (function_ == nullptr || has_ended) return false;
    [[maybe_unused]] thread_local at_end const hook;
    void* const block = std::malloc(sizeof(call));
    if (block != nullptr) newest = new (block) call{function_, value, newest};
    return block != nullptr;
  }

  static void* armed_value(void* argument) noexcept { return argument; }
  static void close() noexcept {}

 private:
  struct call {
    void (*function)(void*);
    void* value;
    call* older;
  };

  void (*function_)(void*);
};

#endif

}  // namespace detail::platform
}  // namespace TRACELET_ABI
}  // namespace tracelet
