#pragma once

#include <tracelet/platform/memory.hpp>
#include <tracelet/storage/basic.hpp>
#include <tracelet/storage/keep.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace storage {
namespace memory {

/// Static arrays, so that the tracer needs no heap.
template <std::size_t Bytes>
class fixed {
 public:
  static constexpr std::size_t capacity = Bytes;

  // Not `= default`, which would zero the arrays and so touch all their pages.
  fixed() noexcept {}  // NOLINT(modernize-use-equals-default)

  std::span<std::byte> acquire(std::size_t size) noexcept {
    std::byte* chunk = free_.take(size);
    if (chunk == nullptr) chunk = detail::carve(unused_, size);
    return {chunk, chunk != nullptr ? size : 0};
  }
  void release(std::span<std::byte> chunk) noexcept { free_.put(chunk); }

  bool prefault(std::size_t size) noexcept {
    detail::platform::touch_pages(unused_.data(), size < unused_.size() ? size : unused_.size());
    return true;
  }

  std::span<std::byte> catalog_area() noexcept { return catalog_; }
  std::span<std::byte> scratch_area() noexcept { return scratch_; }

 private:
  // Few events come from few sites and threads, and it is mostly those that writing takes memory
  // for.
  static constexpr std::size_t reserve =
      Bytes < 30 * detail::kibibyte ? 4 * detail::kibibyte + 2 * Bytes : 64 * detail::kibibyte;

  alignas(64) std::byte chunks_[Bytes];
  alignas(64) std::byte catalog_[reserve + Bytes / 8];
  alignas(64) std::byte scratch_[8 * reserve + Bytes];
  std::span<std::byte> unused_{chunks_};
  detail::free_chunks free_;
};

}  // namespace memory

/// Static memory only. Keeps the oldest events and counts the rest.
template <std::size_t Bytes = 16 * detail::mebibyte>
struct fixed : basic<memory::fixed<Bytes>, keep::oldest> {
  fixed() noexcept {}  // NOLINT(modernize-use-equals-default): as in the memory
};

}  // namespace storage
}  // namespace TRACELET_ABI
}  // namespace tracelet
