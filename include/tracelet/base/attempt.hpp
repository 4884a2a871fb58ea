#pragma once

#include <cerrno>
#include <exception>
#include <new>
#include <tracelet/base/status.hpp>
#include <type_traits>

// No exception reaches the host: neither a lack of memory nor one from a user's policy or callback.

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

#if TRACELET_DETAIL_EXCEPTIONS
/// The exception that is being handled, as a status.
TRACELET_DETAIL_COLD inline checked_status caught_status() noexcept {
  try {
    throw;
  } catch (std::bad_alloc const&) {
    return status_of(ENOMEM);
  } catch (std::exception const& error) {
    return {ECANCELED, error.what()};
  } catch (...) {
    return status_of(ECANCELED);
  }
}
#endif

/// Runs `action`, which returns a status or nothing.
template <std::invocable Action>
TRACELET_DETAIL_INLINE checked_status attempt(Action const& action) noexcept {
#if TRACELET_DETAIL_EXCEPTIONS
  try {
#endif
    if constexpr (std::is_void_v<decltype(action())>) {
      action();
      return {};
    } else {
      return action();
    }
#if TRACELET_DETAIL_EXCEPTIONS
  } catch (...) {
    return caught_status();
  }
#endif
}

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
