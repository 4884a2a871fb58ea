#pragma once

#include <tracelet/platform/system.hpp>

#if TRACELET_DETAIL_LINUX && __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
#define TRACELET_DETAIL_KNOWS_SINGLE_THREAD 1
#else
#define TRACELET_DETAIL_KNOWS_SINGLE_THREAD 0
#endif

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail::platform {

/// True only if the process is sure to have no other thread.
TRACELET_DETAIL_INLINE bool is_single_threaded() noexcept {
#if TRACELET_DETAIL_KNOWS_SINGLE_THREAD
  return __libc_single_threaded != 0;
#else
  return false;
#endif
}

}  // namespace detail::platform
}  // namespace TRACELET_ABI
}  // namespace tracelet
