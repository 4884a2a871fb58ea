#pragma once

#include <tracelet/platform/system.hpp>

#if TRACELET_DETAIL_MAPS_FILES
#include <tracelet/chunks/chunk_manager.hpp>
#include <tracelet/chunks/journal/journal_file.hpp>
#include <tracelet/chunks/snapshot.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// Gives threads chunks that are mapped, and copies each into the log when it is full. That costs
/// less than the page faults of a mapping that grows, and keeps the resident memory flat. Past its
/// limit the log reuses its oldest extent.
///
/// What the file cannot take goes into the storage's memory, in the same form.
class chunk_journal final : public chunk_log, segment_source {
 public:
  chunk_journal(journal_file& file, storage_spec const& storage) noexcept
      : file_(&file), storage_(&storage) {}

  /// Before any chunk. Without `overwrites`, a full log refuses new chunks.
  void set_limit(std::uint64_t bytes, bool overwrites) noexcept {
    limit_ = bytes;
    overwrites_ = overwrites;
  }

  std::uint64_t limit() const noexcept { return limit_; }
  /// Whether it has refused a chunk since the last snapshot. It needs no lock.
  bool is_full() const noexcept { return platform::load_relaxed(is_full_); }

  TRACELET_DETAIL_COLD std::span<std::byte> take_chunk(std::size_t size) noexcept override {
    std::byte* memory = free_.take(size);
    if (memory != nullptr) {
      // Once the system has written a page to the disk, the next store faults. Here that is timed.
      platform::touch_pages(memory, size);
      return {memory, size};
    }
    if ((memory = carve(unused_, size)) == nullptr) {
      if (is_full()) return {};  // or each thread that ends would keep one
      std::size_t mapped = size;
      if ((memory = file_->map_more(mapped)) == nullptr) return take_memory(size);
      // For a forked child, which must not keep its parent's file alive.
      if (logged_chunk* const area = make_node()) {
        area->records = {memory, 0, 0, static_cast<std::uint32_t>(mapped)};
        area->newer = std::exchange(mapped_, area);
      }
      if (mapped != size) unused_ = {memory + size, mapped - size};
    }
    (new (memory) chunk)->size = static_cast<std::uint32_t>(size);  // for a reader to step over
    return {memory, size};
  }

  void release_chunk(std::span<std::byte> chunk) noexcept override { free_.put(chunk); }

  TRACELET_DETAIL_COLD bool add(chunk_manager& chunks, thread_block& block) noexcept override {
    catalog_header& header = *file_->header();
    chunk& full = *block.last;
    logged_header copy{header.log_end,        full.thread,  full.index, full.events_before, 0,
                       published_size(block), full.carried, logged_tag, chunks.clock.now(), 0};
    // With its last few bytes, since writes of whole and aligned pages are much faster.
    copy.length = copy.size > full.size / 8 * 7 ? full.size : copy.size;
    logged_chunk* const added = make_node();
    if (added == nullptr) return false;
    *added = {.owner = &block,
              .records = {nullptr, copy.index, copy.carried, copy.size},
              .events_before = copy.events_before,
              .position = copy.position,
              .ticks = copy.ticks};
    do {
      if (extent_.size - extent_.used < copy.length && !next_extent(chunks, *added)) {
        recycle(added);
        platform::store_relaxed(is_full_, true);
        return false;
      }
    } while (!write(*added, copy, full.bytes()));

    (newest_ != nullptr ? newest_->newer : oldest_) = added;
    newest_ = added;
    (block.first_logged != nullptr ? block.last_logged->next : block.first_logged) = added;
    block.last_logged = added;
    // Only now, since a kill may cut a write short.
    platform::store_release(header.log_end, copy.position + copy.length);
    return true;
  }

  TRACELET_DETAIL_COLD void hold(snapshot& taken) noexcept override {
    is_held_ = true;
    platform::mapped_file const* const file = file_->access();
    descriptor_ = file != nullptr ? file->descriptor() : -1;
    taken.source = this;
    bool const may_cut = file_->has_its_name();  // or no file would have the rest
    std::uint64_t const end = file_->header()->log_end;
    taken.logged_end = end;
    for (logged_chunk const* node = oldest_; node != nullptr; node = node->newer) {
      if (node->position > taken.last_logged) {
        taken.logged_end = node->position;
        break;
      }
      if (!may_cut || node->owner == nullptr || end - node->position <= taken.log_limit) continue;
      taken.first_logged = node->position + 1;
      taken.totals.overwritten_until = node->ticks | ticks_present;
    }
  }

  TRACELET_DETAIL_COLD void let_go() noexcept override {
    is_held_ = false;
    platform::store_relaxed(is_full_, false);
    while (oldest_ != nullptr && !is_oldest_extent_used()) {
      logged_chunk& extent = *free_oldest_extent();
      platform::mapped_file const* const file = file_->access();
      extent.is_hole = file != nullptr && extent.records.data == nullptr;
      if (extent.is_hole) file->make_hole(extent.records.file_offset, extent.extent_size);
    }
  }

  /// Gives the disk all the log's room back.
  TRACELET_DETAIL_INLINE void clear(chunk_manager& chunks) noexcept {
    for (logged_chunk* node = oldest_; node != nullptr; node = node->newer) release(chunks, *node);
    let_go();
  }

  /// In a forked child.
  TRACELET_DETAIL_COLD void leave_parent() noexcept {
    for (logged_chunk const* area = mapped_; area != nullptr; area = area->newer) {
      platform::give_back_pages(const_cast<std::byte*>(area->records.data), area->records.size);
    }
    file_->header()->log_start = file_->header()->log_end;
    *this = {*file_, *storage_};
  }

 private:
  /// Larger ones would be no faster, and are given up in one piece.
  static constexpr std::size_t largest_extent = 4 * mebibyte;

  /// The one that is being filled.
  struct open_extent {
    std::byte* memory = nullptr;  // null in the file
    std::uint64_t offset = 0;
    std::uint32_t size = 0, used = 0;
  };

  bool read(segment const& s, std::byte* to) noexcept override {
    return platform::mapped_file::read_at(descriptor_, s.file_offset, {to, s.size});
  }

  TRACELET_DETAIL_COLD std::span<std::byte> take_memory(std::size_t size) noexcept {
    std::span<std::byte> const memory = storage_->acquire(size);
    in_memory_ += memory.size();
    return memory;
  }

  /// False if the file has failed, which gives the extent up.
  TRACELET_DETAIL_INLINE bool write(logged_chunk& node, logged_header& header,
                                    std::byte* bytes) noexcept {
    header.extent_size = extent_.size;
    if (extent_.memory != nullptr) {
      node.records.data = extent_.memory + extent_.used;
      std::memcpy(extent_.memory + extent_.used, bytes, header.size);
    } else if (platform::mapped_file const* const file = file_->access();
               file == nullptr ||
               file->write_at(extent_.offset + extent_.used,
                              {reinterpret_cast<std::byte*>(&header), sizeof header},
                              {bytes + sizeof header, header.length - sizeof header}) != 0) {
      has_failed_ = true;
      extent_ = {};
      return false;
    }
    node.records.file_offset = extent_.offset + extent_.used;
    extent_.used += static_cast<std::uint32_t>(header.length);
    return true;
  }

  /// Makes `first` the start of an extent that is free, new or the oldest.
  TRACELET_DETAIL_COLD bool next_extent(chunk_manager& chunks, logged_chunk& first) noexcept {
    for (extent_ = {}; extent_.size == 0;) {
      if (logged_chunk* const free = free_extents_) {
        free_extents_ = free->newer;
        extent_ = {const_cast<std::byte*>(free->records.data), free->records.file_offset,
                   free->extent_size};
        if (free->is_hole &&
            !(file_->can_spare(extent_.size) && file_->reserve(extent_.offset, extent_.size)))
          extent_ = {};
        recycle(free);
      } else if (!grow(chunks.largest_chunk)) {
        if (oldest_ == nullptr || is_held_ || !overwrites_) return false;
        overwrite_oldest(chunks);
      }
    }
    first.extent_size = extent_.size;
    return true;
  }

  /// While a snapshot is written the log may double, since none of it can be reused.
  TRACELET_DETAIL_INLINE bool grow(std::size_t least) noexcept {
    std::uint64_t const total = file_->size() + in_memory_;
    std::size_t size = least < extent_unit ? extent_unit : least;
    while (size < largest_extent && 32 * size <= total) size *= 2;
    if (oldest_ != nullptr && total + size > (is_held_ && overwrites_ ? 2 : 1) * limit_)
      return false;
    if (file_->is_open() && !has_failed_) {
      if (file_->can_spare(size)) extent_.offset = file_->extend(size, least);
      if (extent_.offset == 0 && oldest_ != nullptr && file_->access() != nullptr) return false;
    }
    if (extent_.offset == 0) {
      if (file_->is_open() && in_memory_ > memory_limit) return false;
      if ((extent_.memory = take_memory(size).data()) == nullptr) return false;
    }
    extent_.size = static_cast<std::uint32_t>(size);
    return true;
  }

  TRACELET_DETAIL_INLINE void overwrite_oldest(chunk_manager& chunks) noexcept {
    for (logged_chunk* node = oldest_; is_in_oldest_extent(node); node = node->newer) {
      if (node->owner != nullptr)
        chunks.entries.root().overwritten_until = node->ticks | ticks_present;
      release(chunks, *node);
    }
    free_oldest_extent();
  }

  /// It is its thread's oldest.
  TRACELET_DETAIL_COLD static void release(chunk_manager& chunks, logged_chunk& node) noexcept {
    thread_block* const owner = std::exchange(node.owner, nullptr);
    if (owner == nullptr) return;
    owner->first_logged = node.next;
    if (node.next == nullptr && owner->first == nullptr) chunks.remove(*owner);
  }

  bool is_in_oldest_extent(logged_chunk const* node) const noexcept {
    return node == oldest_ || (node != nullptr && node->extent_size == 0);
  }

  TRACELET_DETAIL_INLINE bool is_oldest_extent_used() const noexcept {
    for (logged_chunk const* node = oldest_; is_in_oldest_extent(node); node = node->newer) {
      if (node->owner != nullptr) return true;
    }
    return false;
  }

  /// Its first node goes on standing for it, and is returned.
  TRACELET_DETAIL_COLD logged_chunk* free_oldest_extent() noexcept {
    logged_chunk* const first = oldest_;
    for (oldest_ = first->newer; oldest_ != nullptr && oldest_->extent_size == 0;) {
      recycle(std::exchange(oldest_, oldest_->newer));
    }
    catalog_header& header = *file_->header();
    platform::store_release(header.log_start,
                            oldest_ != nullptr ? oldest_->position : std::uint64_t{header.log_end});
    if (oldest_ == nullptr) {
      newest_ = nullptr;
      extent_ = {};
    }
    first->newer = std::exchange(free_extents_, first);
    return first;
  }

  TRACELET_DETAIL_COLD logged_chunk* make_node() noexcept {
    if (spare_nodes_ != nullptr) return std::exchange(spare_nodes_, spare_nodes_->newer);
    if (node_memory_.size() < sizeof(logged_chunk)) node_memory_ = take_memory(16 * kibibyte);
    std::byte* const place = carve(node_memory_, sizeof(logged_chunk));
    return place != nullptr ? new (place) logged_chunk : nullptr;
  }
  void recycle(logged_chunk* node) noexcept { node->newer = std::exchange(spare_nodes_, node); }

  journal_file* file_;
  storage_spec const* storage_;
  std::uint64_t limit_ = 0, in_memory_ = 0;

  // The chunks for threads.
  free_chunks free_;
  std::span<std::byte> unused_;
  logged_chunk* mapped_ = nullptr;

  // The log.
  logged_chunk *oldest_ = nullptr, *newest_ = nullptr, *free_extents_ = nullptr;
  logged_chunk* spare_nodes_ = nullptr;
  std::span<std::byte> node_memory_;
  open_extent extent_;
  int descriptor_ = -1;  // for a snapshot, which reads without the lock
  bool overwrites_ = true, is_held_ = false, has_failed_ = false, is_full_ = false;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
#endif
