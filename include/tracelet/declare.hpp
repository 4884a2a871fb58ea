#pragma once

#include <tracelet/record/name.hpp>

/// For large projects, in the manner of `extern template`. TRACELET_DECLARE(T) stands in the header
/// with the alias, at global scope, before any use. T's out-of-line code is then compiled only in
/// the one file that has TRACELET_DEFINE(T). Between Windows DLLs, give the export or import
/// attribute as a second argument.
#define TRACELET_DECLARE(T, ...)                                               \
  TRACELET_DETAIL_SHARED __VA_ARGS__ ::tracelet::detail::exported_trace const& \
  tracelet_declared_trace(TRACELET_DETAIL_KEY(T)) noexcept

#define TRACELET_DEFINE(T)                                           \
  ::tracelet::detail::exported_trace const& tracelet_declared_trace( \
      TRACELET_DETAIL_KEY(T)) noexcept {                             \
    return ::tracelet::detail::exports_of<T::policies>;              \
  }                                                                  \
  static_assert(true)

#define TRACELET_DETAIL_KEY(T) T::declared_key

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

template <class Policies>
inline constexpr exported_trace exports_of = [] {
  if constexpr (Policies::enabled && !Policies::plan.is_image()) {
    using state = trace_state<typename Policies::key>;
    return exported_trace{
        &start_backend<Policies>, &state::gate, []() noexcept { return state::thread.fast; },
        &factory::open_services<std::conditional_t<Policies::enabled, engine_services, void>>};
  } else {
    return exported_trace{};
  }
}();

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
