#pragma once

#include <cstdlib>
#include <tracelet/platform/atomic.hpp>
#include <tracelet/platform/system.hpp>

#if TRACELET_DETAIL_LINUX && defined(__GLIBC__)
#include <sys/auxv.h>

// The linker's name for the start of the module that refers to it.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" [[gnu::visibility("hidden"), gnu::weak]] char const __ehdr_start[];
#endif

// Android runs a shared library's .fini_array only if it is unloaded, and never at exit.
#define TRACELET_DETAIL_FINI_ARRAY (TRACELET_DETAIL_LINUX && !TRACELET_DETAIL_ANDROID)

#if TRACELET_DETAIL_WINDOWS && defined(__GNUC__)
#define TRACELET_DETAIL_MINGW 1
#else
#define TRACELET_DETAIL_MINGW 0
#endif

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail::platform {

/// Static memory for `call_at_exit`, which calls a function as late as can be when the program
/// exits or this module is unloaded. Only MinGW runs anything at start-up: one `atexit`.
class TRACELET_DETAIL_LOCAL exit_hook {
#if TRACELET_DETAIL_FINI_ARRAY || TRACELET_DETAIL_MINGW
 public:
  TRACELET_DETAIL_COLD void add(void (*function)()) noexcept {
    if (function_ != nullptr) return;
    function_ = function;
    older_ = load_relaxed(newest);
    while (!compare_exchange(newest, older_, this)) {
    }
  }

  static void at_load() noexcept { std::atexit(&run_all); }

  TRACELET_DETAIL_COLD static void at_unload() noexcept {
    // Shared libraries are finalized after the executable. glibc still takes a handler now, and
    // runs it after all of them.
    if (!is_glibc_executable() || std::atexit(&run_all) != 0) run_all();
  }

 private:
  /// A function may arm another hook, which then runs too.
  TRACELET_DETAIL_COLD static void run_all() noexcept {
    for (exit_hook* hook = load_acquire(newest); hook != nullptr; hook = load_acquire(newest)) {
      if (compare_exchange(newest, hook, hook->older_)) hook->function_();
    }
  }

  static bool is_glibc_executable() noexcept {
#if TRACELET_DETAIL_LINUX && defined(__GLIBC__)
    // The executable's program headers lie right behind its ELF header.
    return ::getauxval(AT_PHDR) - reinterpret_cast<unsigned long>(&__ehdr_start[0]) < 4096;
#else
    return false;
#endif
  }

  static inline constinit exit_hook* newest = nullptr;
  exit_hook* older_ = nullptr;
  void (*function_)() = nullptr;
#endif
};

#if TRACELET_DETAIL_FINI_ARRAY
// `atexit` would run before the destructors of earlier statics, and lose their events. An entry of
// the lowest priority runs after them. It is a variable, because a `destructor` function would be
// kept even in files where all tracers are null, and GCC drops a template's priority. And it is in
// a static function, because GCC would give an inline one's section the wrong type.
static inline void call_at_exit(exit_hook& hook, void (*function)()) noexcept {
  [[gnu::section(".fini_array.00101")]] static void (*entry)() = &exit_hook::at_unload;
  asm volatile("" : : "r"(&entry));
  hook.add(function);
}
#elif TRACELET_DETAIL_MINGW
// The C runtime calls this entry before any constructor, so its handler runs after all destructors.
static inline void call_at_exit(exit_hook& hook, void (*function)()) noexcept {
  [[gnu::section(".CRT$XCB")]] static void (*entry)() = &exit_hook::at_load;
  asm volatile("" : : "r"(&entry));
  hook.add(function);
}
#else
inline void call_at_exit(exit_hook& /*hook*/, void (*function)()) noexcept {
  std::atexit(function);
}
#endif

}  // namespace detail::platform
}  // namespace TRACELET_ABI
}  // namespace tracelet
