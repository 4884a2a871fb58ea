#pragma once

#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <new>
#include <span>
#include <tracelet/base/compiler.hpp>
#include <type_traits>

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
  void destroy(T* made) const noexcept {
    if (made != nullptr) made->~T();
    release(made);
  }

 private:
  void* carve(void const* old, std::size_t old_size, std::size_t size) noexcept {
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

/// A vector of plain values in scratch memory. It never throws, and compiles far faster than
/// `std::vector`.
template <class T>
requires std::is_trivially_copyable_v<T>
class buffer {
 public:
  explicit buffer(scratch& memory) noexcept : memory_(&memory) {}
  buffer(buffer const&) = delete;
  buffer& operator=(buffer const&) = delete;
  ~buffer() { memory_->release(data_); }

  /// Adds `count` elements, not initialized, and returns the first. Null if memory ran out.
  [[nodiscard]] T* extend(std::size_t count) noexcept {
    if (count >= capacity_ - size_ && !grow(count)) return nullptr;
    size_ += count;
    return data_ + (size_ - count);
  }

  /// These return false, and change nothing, if memory ran out.
  bool push(T const& value) noexcept {
    T* const slot = extend(1);
    if (slot != nullptr) *slot = value;
    return slot != nullptr;
  }
  bool append(std::span<T const> values) noexcept {
    if (values.empty()) return true;
    T* const slots = extend(values.size());
    if (slots != nullptr) std::memcpy(slots, values.data(), values.size_bytes());
    return slots != nullptr;
  }
  /// Adds zeroed elements until there are at least `count`.
  bool cover(std::size_t count) noexcept {
    if (count <= size_) return true;
    std::size_t const more = count - size_;
    void* const slots = extend(more);
    if (slots != nullptr) std::memset(slots, 0, more * item_size);
    return slots != nullptr;
  }

  void erase(std::size_t at, std::size_t count = 1) noexcept {
    size_ -= count;
    if (at < size_) std::memmove(data_ + at, data_ + at + count, (size_ - at) * item_size);
  }
  void truncate(std::size_t count) noexcept { size_ = count; }
  void clear() noexcept { size_ = 0; }

  std::size_t size() const noexcept { return size_; }
  bool empty() const noexcept { return size_ == 0; }
  T* data() const noexcept { return data_; }
  T* begin() const noexcept { return data_; }
  T* end() const noexcept { return data_ + size_; }
  T& back() const noexcept { return data_[size_ - 1]; }
  T& operator[](std::size_t at) const noexcept { return data_[at]; }
  std::span<T const> view() const noexcept { return {data_, size_}; }

 private:
  static constexpr std::size_t item_size = sizeof(T);  // NOLINT(bugprone-sizeof-expression)

  TRACELET_DETAIL_COLD bool grow(std::size_t count) noexcept {
    std::size_t const capacity = 2 * size_ + count + 8;
    void* const block = memory_->resize(data_, size_ * item_size, capacity * item_size);
    if (block == nullptr) return false;
    data_ = static_cast<T*>(block);
    capacity_ = capacity;
    return true;
  }

  scratch* memory_;
  T* data_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
