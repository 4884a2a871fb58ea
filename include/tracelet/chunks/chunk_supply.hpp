#pragma once

#include <tracelet/base/free_chunks.hpp>
#include <tracelet/platform/memory.hpp>
#include <tracelet/record/blueprint.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// The trace buffer's free chunks. Those that are not reused go back to the memory one by one. A
/// pool is acquired in one piece, at its first use, and cut up here.
class chunk_supply {
 public:
  explicit chunk_supply(storage_spec const& storage) noexcept : storage_(&storage) {}

  /// A pool's next free chunk. Empty if there is none.
  TRACELET_DETAIL_COLD std::span<std::byte> take_free() noexcept {
    std::size_t const size = storage_->plan.largest_chunk;
    std::byte* chunk = free_.take(size);
    if (chunk == nullptr && open_pool()) chunk = carve(unused_, size);
    return {chunk, chunk != nullptr ? size : 0};
  }

  TRACELET_DETAIL_COLD void release(std::span<std::byte> chunk) noexcept {
    if (storage_->plan.is_pool()) return free_.put(chunk);
    storage_->release(chunk);
  }

  /// Takes now the page faults of the next `size` bytes.
  TRACELET_DETAIL_COLD bool prefault(std::size_t size) noexcept {
    if (!storage_->plan.is_pool()) return storage_->prefault == nullptr || storage_->prefault(size);
    if (!open_pool()) return false;
    platform::touch_pages(unused_.data(), size < unused_.size() ? size : unused_.size());
    return true;
  }

  /// Makes `area` the pool, with all its chunks free. It touches none of them.
  TRACELET_DETAIL_COLD void use(std::byte* area) noexcept {
    pool_ = area;
    unused_ = {area, area != nullptr ? storage_->plan.pool_bytes() : 0};
    free_ = {};
  }

  /// Null before its first use.
  std::byte* pool() const noexcept { return pool_; }

 private:
  TRACELET_DETAIL_COLD bool open_pool() noexcept {
    if (pool_ != nullptr) return true;
    std::size_t const size = storage_->plan.pool_bytes();
    std::span<std::byte> const area = storage_->acquire(size);
    if (area.size() < size) return false;
    // Only a ring is sure to use all its memory.
    if (storage_->plan.is_ring()) platform::prefer_huge_pages(area.data(), size);
    use(area.data());
    return true;
  }

  storage_spec const* storage_;
  std::byte* pool_ = nullptr;
  std::span<std::byte> unused_;
  free_chunks free_;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
