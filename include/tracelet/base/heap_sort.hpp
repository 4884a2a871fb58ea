#pragma once

#include <cstddef>
#include <tracelet/base/compiler.hpp>
#include <utility>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// Neither library sort will do. `qsort` may allocate, which storage::fixed forbids, and
/// <algorithm> is past the budget of compile time. At -O0, GCC's also leaves symbols in every
/// object, where a null tracer must leave none.
template <class T, class Less>
TRACELET_DETAIL_COLD void heap_sort(T* items, std::size_t count, Less less) noexcept {
  for (std::size_t unheaped = count / 2, size = count; size > 1;) {
    if (unheaped > 0) {
      --unheaped;
    } else {
      std::swap(items[0], items[--size]);
    }
    for (std::size_t at = unheaped, child = 0; (child = 2 * at + 1) < size; at = child) {
      if (child + 1 < size && less(items[child], items[child + 1])) ++child;
      if (!less(items[at], items[child])) break;
      std::swap(items[at], items[child]);
    }
  }
}

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
