#pragma once

#include <atomic>
#include <concepts>
#include <new>

namespace tracelet::nvtx {

/// A list that only grows, and so needs no lock. It is never freed, since NVTX may be called to the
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

  /// Null if there is no memory.
  template <class... Members>
  T* add(Members... members) noexcept {
    auto* const added =
        new (std::nothrow) node{{members...}, newest_.load(std::memory_order_relaxed)};
    if (added == nullptr) return nullptr;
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

}  // namespace tracelet::nvtx
