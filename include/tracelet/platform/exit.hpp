#pragma once

#include <cstdlib>
#include <tracelet/platform/system.hpp>

#if TRACELET_DETAIL_LINUX && defined(__GLIBC__)
#include <sys/auxv.h>

// The linker's name for the start of the module that refers to it.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" [[gnu::visibility("hidden"), gnu::weak]] char const __ehdr_start[];
#endif

namespace tracelet::inline TRACELET_ABI::detail::platform {

/// Calls `Function` as late as can be when the program exits or this module is unloaded, if `arm`
/// was called. Nothing runs at start-up.
template <void (*Function)()>
class TRACELET_DETAIL_LOCAL exit_hook {
#if TRACELET_DETAIL_LINUX
 public:
  static void arm() noexcept {
    [[maybe_unused]] auto* const instantiated = &at_unload;
    armed = true;
  }

 private:
  // `atexit` would run before the destructors of earlier statics, and lose their events. The lowest
  // priority that programs may use runs after them. Each file has an entry, so it may come again.
  [[gnu::destructor(101), gnu::cold]] static void at_unload() noexcept {
    if (!armed) return;
    armed = false;
    // Shared libraries are finalized after the executable. glibc still takes a handler now, and
    // runs it after all of them.
    if (!is_glibc_executable() || std::atexit(Function) != 0) Function();
  }

  static bool is_glibc_executable() noexcept {
#ifdef __GLIBC__
    // The executable's program headers lie right behind its ELF header.
    return ::getauxval(AT_PHDR) - reinterpret_cast<unsigned long>(&__ehdr_start[0]) < 4096;
#else
    return false;
#endif
  }

  static inline constinit bool armed = false;
#else
 public:
  static void arm() noexcept { std::atexit(Function); }
#endif
};

}
