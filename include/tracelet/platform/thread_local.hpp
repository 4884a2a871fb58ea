#pragma once

#include <tracelet/base/settings.hpp>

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

}  // namespace detail::platform
}  // namespace TRACELET_ABI
}  // namespace tracelet
