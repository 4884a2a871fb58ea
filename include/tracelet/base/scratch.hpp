#pragma once

#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <new>
#include <span>
#include <tracelet/base/compiler.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// Working memory for writing a trace: the heap, or for `storage::fixed` a static area. Running
/// out is remembered and not thrown, so that the write can fail with a status.
class scratch {
 public:
  scratch() = default;
  /// An empty area means the heap.
  explicit scratch(std::span<std::byte> area) noexcept : area_(area) {}

  bool is_static() const noexcept { return !area_.empty(); }
  bool exhausted() const noexcept { return exhausted_; }
  /// For a caller that has dealt with its own failure.
  void set_exhausted(bool exhausted) noexcept { exhausted_ = exhausted; }

  /// Like `realloc`.
  TRACELET_DETAIL_COLD void* resize(void* old, std::size_t old_size, std::size_t size) noexcept {
    void* const block = area_.empty() ? std::realloc(old, size) : carve(old, old_size, size);
    if (block == nullptr) exhausted_ = true;
    return block;
  }

  TRACELET_DETAIL_NOINLINE void release(void* block) const noexcept {
    if (area_.empty()) std::free(block);
  }

  /// A new `T`, or null.
  template <class T, class... Args>
  T* make(Args&... args) {
    struct place {  // given back if the constructor throws
      scratch* from;
      void* at;
      ~place() { from->release(at); }
    } room{this, resize(nullptr, 0, sizeof(T))};
    if (room.at == nullptr) return nullptr;
    T* const made = new (room.at) T(args...);
    room.at = nullptr;
    return made;
  }

  /// For what `make` returned, or its only base.
  template <class T>
  TRACELET_DETAIL_COLD void destroy(T* made) const noexcept {
    if (made != nullptr) made->~T();
    release(made);
  }

 private:
  TRACELET_DETAIL_COLD void* carve(void const* old, std::size_t old_size,
                                   std::size_t size) noexcept {
    constexpr std::size_t alignment = alignof(std::max_align_t);
    size = (size + alignment - 1) / alignment * alignment;
    if (size > area_.size() - used_) return nullptr;
    void* const block = area_.data() + used_;
    used_ += size;
    if (old_size != 0) std::memcpy(block, old, old_size);
    return block;
  }

  std::span<std::byte> area_;
  std::size_t used_ = 0;
  bool exhausted_ = false;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
