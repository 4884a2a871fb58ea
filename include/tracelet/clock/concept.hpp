#pragma once

#include <concepts>
#include <cstdint>
#include <tracelet/platform/time.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {

/// Any thread may call `now()`, and all must see one clock. The count may wrap at 64 bits.
///
/// A clock that knows its rate has `static constexpr double ticks_per_second`. Any other is
/// measured against the steady clock.
///
/// With `storage::image`, `static constexpr int counter_bits` says that the count wraps sooner, and
/// `static void start()` is called before the first reading.
template <class C>
concept clock_policy = requires {
  { C::now() }
  noexcept->std::same_as<std::uint64_t>;
};

}  // namespace TRACELET_ABI
}  // namespace tracelet
