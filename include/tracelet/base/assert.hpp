#pragma once

#include <tracelet/base/settings.hpp>

// Invariants are checked only in tracelet's own tests, which define TRACELET_DETAIL_ASSERTS: a
// tracer must not end its host, even in the host's debug build.
#ifdef TRACELET_DETAIL_ASSERTS
#include <cstdio>
#include <cstdlib>

#define TRACELET_DETAIL_ASSERT(condition) \
  ((condition) ? void() : ::tracelet::detail::assertion_failed(#condition, __FILE__, __LINE__))

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

[[noreturn]] inline void assertion_failed(char const* condition, char const* file,
                                          int line) noexcept {
  std::fprintf(stderr, "%s:%d: broken invariant: %s\n", file, line, condition);
  std::abort();
}

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
#else
#define TRACELET_DETAIL_ASSERT(condition) void()
#endif
