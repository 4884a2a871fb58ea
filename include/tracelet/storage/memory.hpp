#pragma once

#include <tracelet/base/free_chunks.hpp>
#include <tracelet/platform/memory.hpp>
#include <tracelet/record/storage_plan.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// Carves all threads' chunks from shared slabs of a huge page each.
class slabs {
 public:
  explicit slabs(std::size_t limit) noexcept : left_(limit) {}

  TRACELET_DETAIL_INLINE std::span<std::byte> acquire(std::size_t size) noexcept {
    if (size > left_) return {};
    std::byte* chunk = free_.take(size);
    if (chunk == nullptr) chunk = size >= platform::huge_page ? take_slab(size) : take_piece(size);
    if (chunk == nullptr) return {};
    left_ -= size;
    return {chunk, size};
  }

  void release(std::span<std::byte> chunk) noexcept {
    free_.put(chunk);
    left_ += chunk.size();
  }

  TRACELET_DETAIL_INLINE bool prefault(std::size_t size) noexcept {
    platform::touch_pages(slab_.data(), slab_.size());
    size = size < left_ ? size : left_;
    if (size <= paid_.size()) return true;
    // One more slab, because small chunks and whole slabs are carved apart.
    size = (size / platform::huge_page + 2) * platform::huge_page;
    std::byte* const area = platform::take_pages(size, true);
    if (area == nullptr) return false;
    platform::touch_pages(area, size);
    paid_ = {area, size};
    return true;
  }

 private:
  TRACELET_DETAIL_INLINE std::byte* take_piece(std::size_t size) noexcept {
    if (slab_.size() < size) {
      std::byte* const slab = take_slab(platform::huge_page);
      if (slab == nullptr) return nullptr;
      slab_ = {slab, platform::huge_page};
    }
    return carve(slab_, size);
  }

  // The first slab has small pages, so that a short trace costs a few of them and no more.
  TRACELET_DETAIL_COLD std::byte* take_slab(std::size_t size) noexcept {
    if (std::byte* const slab = carve(paid_, size)) return slab;
    return platform::take_pages(size, slab_.data() != nullptr);
  }

  std::size_t left_;
  std::span<std::byte> slab_, paid_;
  free_chunks free_;
};

}  // namespace detail

namespace storage::memory {

/// Pages from the system, as they are needed.
template <std::size_t Bytes>
struct pages : detail::slabs {
  static constexpr std::size_t capacity = Bytes;
  static constexpr std::size_t largest_chunk = detail::full_chunk_size;

  pages() noexcept : slabs(Bytes) {}
};

/// Pages of a file that outlives the process. These are only for where there can be no file.
template <std::size_t Bytes>
struct file {
  static constexpr std::size_t capacity = Bytes;
  static constexpr bool in_file = true;

  static std::span<std::byte> acquire(std::size_t size) noexcept {
    std::byte* const area = detail::platform::take_pages(size, false);
    return {area, area != nullptr ? size : 0};
  }
  static void release(std::span<std::byte> /*chunk*/) noexcept {}
};

}  // namespace storage::memory
}  // namespace TRACELET_ABI
}  // namespace tracelet
