#pragma once

#include <cstdint>
#include <tracelet/base/compiler.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail::platform {

/// Whether each access to a thread-local is one instruction that finds the present thread's. That
/// is so in an x86-64 executable.
#if defined(__x86_64__) && defined(__ELF__) && !defined(__ANDROID__) && \
    (!defined(__PIC__) || defined(__PIE__))
inline constexpr bool rereads_thread_locals = true;
#else
inline constexpr bool rereads_thread_locals = false;
#endif

/// Whether `thread_pointer` is one instruction, and a library's own thread-locals take a call.
#if defined(__x86_64__) && !defined(__ILP32__) && defined(__linux__) && defined(__GNUC__) && \
    !defined(__ANDROID__) && !TRACELET_DETAIL_PORTABLE
inline constexpr bool has_thread_pointer = true;

/// Not 0, and no other living thread's. The ABI has the first word of a thread's control block
/// point to itself.
TRACELET_DETAIL_INLINE std::uintptr_t thread_pointer() noexcept {
  std::uintptr_t address = 0;
  asm volatile("mov{q %%fs:0, %0| %0, QWORD PTR fs:0}" : "=r"(address));
  return address;
}
#else
inline constexpr bool has_thread_pointer = false;

TRACELET_DETAIL_INLINE std::uintptr_t thread_pointer() noexcept { return 0; }
#endif

}  // namespace detail::platform
}  // namespace TRACELET_ABI
}  // namespace tracelet
