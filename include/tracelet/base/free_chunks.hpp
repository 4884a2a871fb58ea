#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <tracelet/base/settings.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

inline constexpr std::size_t kibibyte = 1024;
inline constexpr std::size_t mebibyte = 1024 * kibibyte;

/// Released chunks by size, newest first. Each holds the link to the next in its last bytes, which
/// leaves its header for a reader of a mapped file.
class free_chunks {
 public:
  void put(std::span<std::byte> chunk) noexcept {
    std::byte*& first = first_[class_of(chunk.size())];
    std::memcpy(chunk.data() + chunk.size() - sizeof first, &first, sizeof first);
    first = chunk.data();
  }

  /// Null if there is none of this size.
  std::byte* take(std::size_t size) noexcept {
    std::byte*& first = first_[class_of(size)];
    std::byte* const chunk = first;
    if (chunk != nullptr) std::memcpy(&first, chunk + size - sizeof first, sizeof first);
    return chunk;
  }

 private:
  static int class_of(std::size_t size) noexcept {
    return std::countr_zero(size | ~(SIZE_MAX / 2));
  }

  std::byte* first_[8 * sizeof(std::size_t)]{};
};

/// Cuts `size` bytes off the front of `area`. Null if it is too small.
inline std::byte* carve(std::span<std::byte>& area, std::size_t size) noexcept {
  if (area.size() < size) return nullptr;
  std::byte* const piece = area.data();
  area = {piece + size, area.size() - size};
  return piece;
}

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
