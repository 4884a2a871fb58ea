#pragma once

#include <tracelet/platform/memory.hpp>
#include <tracelet/storage/free_chunks.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// A fixed number of equal chunks. The storages that reuse chunks differ only in when the recorder
/// gives them back.
class pool {
 public:
  explicit pool(storage_plan const& plan) noexcept
      : chunk_size_(plan.largest_chunk),
        bytes_(plan.chunk_count * chunk_size_),
        huge_(plan.reused == reuse::when_oldest) {}

  TRACELET_DETAIL_NOINLINE std::span<std::byte> acquire(std::size_t size) noexcept {
    std::byte* chunk = free_.take(size);
    if (chunk == nullptr && open()) {
      if (unused_.data() == kept_) carve(unused_, size);
      chunk = carve(unused_, size);
    }
    return {chunk, chunk != nullptr ? size : 0};
  }
  void release(std::span<std::byte> chunk) noexcept { free_.put(chunk); }

  bool prefault(std::size_t size) noexcept {
    if (!open()) return false;
    for (std::span<std::byte> rest = unused_.first(size < unused_.size() ? size : unused_.size());
         std::byte* const chunk = carve(rest, chunk_size_);) {
      if (chunk != kept_) platform::touch_pages(chunk, chunk_size_);
    }
    return true;
  }

  /// Uses `area`, not memory of its own.
  void adopt(std::byte* area) noexcept {
    area_ = area;
    unused_ = {area, bytes_};
  }

  /// Takes back all chunks but `kept`, which may be null, without touching any.
  void restart(std::byte* kept) noexcept {
    if (area_ != nullptr) adopt(area_);
    free_ = {};
    kept_ = kept;
  }

 private:
  bool open() noexcept {
    if (area_ == nullptr) {
      std::byte* const area = platform::take_pages(bytes_, huge_ && bytes_ >= platform::huge_page);
      if (area != nullptr) adopt(area);
    }
    return area_ != nullptr;
  }

  std::size_t chunk_size_, bytes_;
  bool huge_;  // only a ring is sure to use all its memory
  std::byte* area_ = nullptr;
  std::byte* kept_ = nullptr;
  std::span<std::byte> unused_;
  free_chunks free_;
};

template <std::size_t Bytes, reuse Reused, bool Waits = false, bool InFile = false>
struct sized_pool : pool {
  static_assert(Bytes >= kibibyte, "tracelet: this storage needs at least 1024 bytes");
  // Every thread holds a chunk, so there must be many; each refill takes a lock, so not too many.
  static constexpr std::size_t chunk_size = chunk_size_for(Bytes, 256, 16 * kibibyte);
  static constexpr storage_plan plan{Reused, chunk_size, Bytes / chunk_size, Waits, InFile};

  sized_pool() noexcept : pool(plan) {}
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
