#pragma once

#include <tracelet/platform/memory.hpp>
#include <tracelet/storage/free_chunks.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace storage {

/// Static memory only. Keeps the oldest events and counts the rest.
template <std::size_t Bytes = 16 * detail::mebibyte>
class fixed {
 public:
  static_assert(Bytes >= 256, "tracelet: storage::fixed needs at least 256 bytes");
  static constexpr detail::storage_plan plan{
      .largest_chunk = detail::chunk_size_for(Bytes, 64, 64 * detail::kibibyte)};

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

  /// Where the tracer keeps its sites and threads, and what it writes a trace with.
  std::span<std::byte> catalog_area() noexcept { return catalog_; }
  std::span<std::byte> scratch_area() noexcept { return scratch_; }

 private:
  alignas(64) std::byte chunks_[Bytes];
  alignas(64) std::byte catalog_[64 * detail::kibibyte + Bytes / 8];
  alignas(64) std::byte scratch_[512 * detail::kibibyte + Bytes];
  std::span<std::byte> unused_{chunks_};
  detail::free_chunks free_;
};

}  // namespace storage
}  // namespace TRACELET_ABI
}  // namespace tracelet
