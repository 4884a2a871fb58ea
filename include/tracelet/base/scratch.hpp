#pragma once

#include <cstddef>
#include <cstdint>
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
  explicit scratch(std::span<std::byte> area) noexcept : area_(area), is_static_(!area.empty()) {}

  /// For the heap: bytes to go on with while it has none.
  void keep_spare(std::span<std::byte> spare) noexcept { area_ = spare; }

  bool is_static() const noexcept { return is_static_; }
  std::size_t capacity() const noexcept { return is_static_ ? area_.size() : SIZE_MAX; }
  bool exhausted() const noexcept { return exhausted_; }
  /// For a caller that has dealt with its own failure.
  void set_exhausted(bool exhausted) noexcept { exhausted_ = exhausted; }

  /// Like `realloc`.
  TRACELET_DETAIL_COLD void* resize(void* old, std::size_t old_size, std::size_t size) noexcept {
    bool const is_from_heap = !is_carved(old);
    void* block = is_static_ ? nullptr : std::realloc(is_from_heap ? old : nullptr, size);
    if (block != nullptr && is_from_heap) return block;
    if (block == nullptr) block = carve(size);
    if (block == nullptr) {
      exhausted_ = true;
    } else {
      if (old_size != 0) std::memcpy(block, old, old_size);
      release(old);
    }
    return block;
  }

  TRACELET_DETAIL_NOINLINE void release(void* block) const noexcept {
    if (!is_carved(block)) std::free(block);
  }

  /// A new `T`, or null.
  template <class T, class... Args>
  T* make(Args&... args) {
    struct place {  // given back if the constructor throws
      scratch* from;
      void* at;
      ~place() { from->release(at); }
    } memory{this, resize(nullptr, 0, sizeof(T))};
    if (memory.at == nullptr) return nullptr;
    T* const made = new (memory.at) T(args...);
    memory.at = nullptr;
    return made;
  }

  /// For what `make` returned, or its only base.
  template <class T>
  TRACELET_DETAIL_COLD void destroy(T* made) const noexcept {
    if (made != nullptr) made->~T();
    release(made);
  }

 private:
  bool is_carved(void const* block) const noexcept {
    auto const start = reinterpret_cast<std::uintptr_t>(area_.data());
    return reinterpret_cast<std::uintptr_t>(block) - start < area_.size();
  }

  void* carve(std::size_t size) noexcept {
    constexpr std::size_t alignment = alignof(std::max_align_t);
    size = (size + alignment - 1) / alignment * alignment;
    if (size > area_.size() - used_) return nullptr;
    void* const block = area_.data() + used_;
    used_ += size;
    return block;
  }

  std::span<std::byte> area_;
  std::size_t used_ = 0;
  bool is_static_ = false, exhausted_ = false;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
