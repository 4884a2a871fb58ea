#pragma once

#include <cstddef>
#include <tracelet/base/assert.hpp>
#include <tracelet/record/values.hpp>

// What the recorder's two appenders have in common.

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// Writes an event of `size` bytes, behind a record that names its `target` if it has one.
template <value... Values>
TRACELET_DETAIL_INLINE void put_event(std::byte* at, [[maybe_unused]] std::size_t size,
                                      record const* target, record start,
                                      Values const&... values) noexcept {
  if (target != nullptr) at = put_record(at, target_of(*target));
  [[maybe_unused]] std::byte* end = put_record(at, start);
  ((end = values.put(end)), ...);
  TRACELET_DETAIL_ASSERT(padded(static_cast<std::size_t>(end - at)) == size);
}

/// A number for an open span to hold in place of a block. It is only compared, or turned back.
TRACELET_DETAIL_INLINE thread_block* as_block(std::uintptr_t number) noexcept {
  return reinterpret_cast<thread_block*>(number);  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
