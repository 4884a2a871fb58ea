#pragma once

#include <cstddef>
#include <cstring>
#include <span>
#include <tracelet/base/scratch.hpp>
#include <type_traits>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// What all `buffer`s share, so that it is compiled once. `item` is the size of an element.
class untyped_buffer {
 public:
  explicit untyped_buffer(scratch& memory) noexcept : memory_(&memory) {}
  untyped_buffer(untyped_buffer const&) = delete;
  untyped_buffer& operator=(untyped_buffer const&) = delete;
  TRACELET_DETAIL_NOINLINE ~untyped_buffer() { memory_->release(data_); }

  void truncate(std::size_t count) noexcept { size_ = count; }
  void clear() noexcept { size_ = 0; }

  std::size_t size() const noexcept { return size_; }
  bool empty() const noexcept { return size_ == 0; }

 protected:
  void* extend(std::size_t count, std::size_t item) noexcept {
    if (count >= capacity_ - size_ && !grow(count, item)) return nullptr;
    size_ += count;
    return data_ + (size_ - count) * item;
  }

  TRACELET_DETAIL_NOINLINE bool append(void const* values, std::size_t count,
                                       std::size_t item) noexcept {
    if (count == 0) return true;
    void* const added = extend(count, item);
    if (added != nullptr) std::memcpy(added, values, count * item);
    return added != nullptr;
  }

  TRACELET_DETAIL_LIGHT bool append_zeros(std::size_t count, std::size_t item) noexcept {
    void* const added = extend(count, item);
    if (added != nullptr) std::memset(added, 0, count * item);
    return added != nullptr;
  }

  void erase(std::size_t at, std::size_t count, std::size_t item) noexcept {
    size_ -= count;
    if (at < size_) {
      std::memmove(data_ + at * item, data_ + (at + count) * item, (size_ - at) * item);
    }
  }

  char* data_ = nullptr;
  std::size_t size_ = 0;

 private:
  TRACELET_DETAIL_COLD bool grow(std::size_t count, std::size_t item) noexcept {
    std::size_t const capacity = 2 * size_ + count + 8;
    void* const block = memory_->resize(data_, size_ * item, capacity * item);
    if (block == nullptr) return false;
    data_ = static_cast<char*>(block);
    capacity_ = capacity;
    return true;
  }

  scratch* memory_;
  std::size_t capacity_ = 0;
};

/// A vector of plain values in scratch memory. Unlike `std::vector` it works without a heap, never
/// throws, and fits the budget of compile time.
template <class T>
requires std::is_trivially_copyable_v<T>
class buffer : public untyped_buffer {
 public:
  using untyped_buffer::untyped_buffer;

  /// Adds `count` elements, not initialized, and returns the first. Null if memory ran out.
  [[nodiscard]] T* extend(std::size_t count) noexcept {
    return static_cast<T*>(untyped_buffer::extend(count, item));
  }

  /// These return false, and change nothing, if memory ran out.
  bool push(T const& value) noexcept {
    void* const slot = untyped_buffer::extend(1, item);
    if (slot != nullptr) *static_cast<T*>(slot) = value;
    return slot != nullptr;
  }
  /// The same in less code, for where speed does not matter.
  TRACELET_DETAIL_INLINE bool add(T const& value) noexcept {
    return untyped_buffer::append(&value, 1, item);
  }
  bool append(std::span<T const> values) noexcept {
    return untyped_buffer::append(values.data(), values.size(), item);
  }
  /// Adds zeroed elements until there are at least `count`.
  TRACELET_DETAIL_INLINE bool cover(std::size_t count) noexcept {
    return count <= size_ || append_zeros(count - size_, item);
  }

  void erase(std::size_t at, std::size_t count = 1) noexcept {
    untyped_buffer::erase(at, count, item);
  }

  TRACELET_DETAIL_INLINE T* data() const noexcept { return reinterpret_cast<T*>(data_); }
  T* begin() const noexcept { return data(); }
  T* end() const noexcept { return data() + size_; }
  T& back() const noexcept { return data()[size_ - 1]; }
  TRACELET_DETAIL_INLINE T& operator[](std::size_t at) const noexcept { return data()[at]; }
  std::span<T const> view() const noexcept { return {data(), size_}; }

 private:
  static constexpr std::size_t item = sizeof(T);  // NOLINT(bugprone-sizeof-expression)
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
