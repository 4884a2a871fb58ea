#pragma once

// ExecuTorch's own headers. Without them this folder still compiles, and says what is missing only
// to a file that uses it.

#if __has_include(<executorch/runtime/core/event_tracer.h>)
#define TRACELET_DETAIL_HAS_EXECUTORCH 1
#include <executorch/runtime/core/event_tracer.h>
#include <executorch/runtime/core/memory_allocator.h>
#include <executorch/runtime/platform/platform.h>
#else
#define TRACELET_DETAIL_HAS_EXECUTORCH 0
#endif

#include <tracelet/macros.hpp>
#include <tracelet/tracer.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
// Not `executorch`, which would hide the runtime's own namespace.
namespace detail::et {

template <class T>
concept tracer_or_category = requires {
  typename T::source;
  T::enabled;
};

/// An image has no threads' ids, and no count of events lost outside it.
template <class T>
concept has_engine = T::enabled && !T::policies::plan.is_image();

#if TRACELET_DETAIL_HAS_EXECUTORCH
namespace runtime = ::executorch::runtime;
namespace aten = ::executorch::aten;
#else
template <class T>
struct missing_runtime {
  static_assert(always_false<T>,
                "tracelet: <executorch/runtime/core/event_tracer.h> is not on the include path");
};
#endif

}  // namespace detail::et
}  // namespace TRACELET_ABI
}  // namespace tracelet
