#pragma once

#include <atomic>
#include <concepts>
#include <cstdlib>
#include <cstring>
#include <new>

namespace tracelet::hooks {

/// A list that only grows, and so needs no lock. It is never freed, since a runtime may call to the
/// program's very end.
template <class T>
class registry {
 public:
  /// The newest that matches, or null.
  T* find(std::predicate<T const&> auto matches) const noexcept {
    for (node* at = newest_.load(std::memory_order_acquire); at != nullptr; at = at->older) {
      if (matches(at->item)) return &at->item;
    }
    return nullptr;
  }

  /// Null if there is no memory. The item's `text` is a copy, and not interned, since other names
  /// may have used up the room for that.
  template <class... Members>
  T* add(char const* text, Members... others) noexcept {
    char* const copy = ::strdup(text != nullptr ? text : "");
    if (copy == nullptr) return nullptr;
    auto* const added =
        new (std::nothrow) node{{copy, others...}, newest_.load(std::memory_order_relaxed)};
    if (added == nullptr) {
      std::free(copy);
      return nullptr;
    }
    while (!newest_.compare_exchange_weak(added->older, added, std::memory_order_acq_rel)) continue;
    return &added->item;
  }

 private:
  struct node {
    T item;
    node* older;
  };

  std::atomic<node*> newest_ = nullptr;
};

}  // namespace tracelet::hooks
