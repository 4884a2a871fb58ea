#pragma once

#include <span>
#include <tracelet/chunks/catalog.hpp>
#include <tracelet/chunks/chunk_log.hpp>
#include <tracelet/chunks/chunk_supply.hpp>
#include <tracelet/chunks/stray_ends.hpp>
#include <tracelet/chunks/timing.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// What only a storage that reuses its chunks needs, so that no other compiles it. `chunk_pool`
/// implements it.
class pool_rules {
 public:
  /// A free chunk, or the next to be overwritten. Empty if there is neither.
  virtual std::span<std::byte> take(chunk_manager& chunks,
                                    thread_block const& block) const noexcept = 0;

 protected:
  ~pool_rules() = default;
};

/// Hands a storage's chunks to threads, and takes them back. `trace_buffer` has the lock for it.
class chunk_manager {
 public:
  TRACELET_DETAIL_INLINE chunk_manager(blueprint const& plan,
                                       std::span<std::byte> catalog_area) noexcept
      : entries(catalog_area),
        supply(plan.storage),
        clock(plan.clock),
        largest_chunk(plan.storage.plan.largest_chunk),
        storage_(&plan.storage) {}

  catalog entries;
  chunk_supply supply;
  timing clock;
  chunk_log* log = nullptr;  // a journal's
  std::size_t largest_chunk;

  storage_plan const& plan() const noexcept { return storage_->plan; }
  /// Only if the plan is a pool's.
  pool_rules const& pool() const noexcept { return storage_->open_pool(); }
  pool_state state() const noexcept { return {plan().chunk_count, in_use_, alive_}; }
  TRACELET_DETAIL_INLINE void calibrate() noexcept { clock.calibrate(entries.root()); }

  /// The threads that are alive or still have chunks, newest first.
  thread_block* threads() const noexcept { return threads_; }
  /// All that were ever added, whether or not they have ended.
  std::uint64_t threads_added() const noexcept { return serials_; }
  /// Changes whenever a refill that failed might now succeed. It needs no lock.
  std::uint64_t releases() const noexcept { return platform::load_relaxed(releases_); }

  void note_release() noexcept { platform::store_relaxed(releases_, releases_ + 1); }

  /// One chunk of a pool is never held by a live thread, so that a full one can be exchanged.
  TRACELET_DETAIL_INLINE bool may_hold_chunk(thread_block const& block) const noexcept {
    return block.last != nullptr || holders_ + 1 < plan().chunk_count;
  }

  /// Null if there is no memory.
  TRACELET_DETAIL_COLD thread_block* add_thread(std::uint32_t os_id) noexcept {
    thread_block* block = free_;
    if (block != nullptr) {
      free_ = block->next;
    } else if ((block = entries.make<thread_block>()) != nullptr) {
      block->older = entries.root().newest_thread;
      block->tag = block->older != nullptr ? static_cast<std::uint8_t>(block->older->tag + 1) : 0;
      platform::store_release(entries.root().newest_thread, block);
    } else {
      return nullptr;
    }
    block->serial = ++serials_;
    block->tid = unique_id(os_id, block->serial);
    block->epoch = no_epoch;
    block->state = thread_state::alive;
    block->next = threads_;
    block->link = &threads_;
    if (threads_ != nullptr) threads_->link = &block->next;
    ++alive_;
    return threads_ = block;
  }

  /// False if no chunk can hold an event of this size.
  TRACELET_DETAIL_INLINE bool make_fit(thread_block& block, std::size_t size) const noexcept {
    // A chunk that is kept may outgrow the usual size.
    bool const is_bounded = plan().is_pool() || log != nullptr;
    return detail::make_fit(block, size, is_bounded ? largest_chunk : full_chunk_size);
  }

  /// After `make_fit`: gives the thread a chunk with `needed` bytes free.
  TRACELET_DETAIL_COLD bool refill(thread_block& block, std::size_t needed) noexcept {
    std::size_t const least = next_chunk_size(block, needed);
    std::span<std::byte> const memory =
        plan().is_pool() ? pool().take(*this, block) : take_growing(block, least);
    if (memory.empty()) return false;
    chunk* const full = block.last;
    if (log != nullptr && full != nullptr && !log->add(*this, block)) {
      log->release_chunk(memory);
      return false;
    }
    if (full == nullptr) ++holders_;
    ++in_use_;
    move_on(block, memory, ++sequence_);
    if (full != nullptr) log != nullptr ? release_first(block) : note_time_in(*full);
    return true;
  }

  /// Takes now the page faults of the next `size` bytes. A journal only ever needs one thread's
  /// chunks: one of each size, and one to change to.
  TRACELET_DETAIL_COLD bool prefault(std::size_t size) noexcept {
    if (log == nullptr) return supply.prefault(size);
    std::span<std::byte> const spare = log->take_chunk(largest_chunk);
    for (std::size_t next = platform::small_page; next < 4 * largest_chunk; next *= 4) {
      touch_and_release(log->take_chunk(next < largest_chunk ? next : largest_chunk));
    }
    touch_and_release(spare);
    return !spare.empty();
  }

  /// The thread has ended. Its events stay until their chunks are reused.
  TRACELET_DETAIL_INLINE void retire(thread_block& block) noexcept {
    block.state = thread_state::dead;
    --alive_;
    if (block.last != nullptr) {
      platform::store_release(block.last->sealed, published_size(block));
      note_time_in(*block.last);
      --holders_;
      note_release();
      if (log != nullptr && log->add(*this, block)) release_first(block);
    } else if (!plan().is_drained()) {
      remove(block);
    }
  }

  /// Gives the thread's oldest chunk back to the storage.
  TRACELET_DETAIL_COLD void release_first(thread_block& block) noexcept {
    chunk* const old = block.first;
    TRACELET_DETAIL_ASSERT(old->sequence != 0 && old->thread == block.serial && in_use_ != 0);
    if (old->copy_to != nullptr) std::memcpy(old->copy_to, old, old->sealed);
    old->copy_to = nullptr;
    platform::store_release(old->sequence, 0);
    block.first = old->next;
    if (block.first == nullptr) block.last = nullptr;
    std::span<std::byte> const memory(old->bytes(), old->size);
    log != nullptr ? log->release_chunk(memory) : supply.release(memory);
    --in_use_;
    note_release();
  }

  /// Frees the block of a dead thread that has no chunk left, and keeps count of its losses.
  TRACELET_DETAIL_COLD void remove(thread_block& block) noexcept {
    *block.link = block.next;
    if (block.next != nullptr) block.next->link = block.link;
    block.state = thread_state::free;
    platform::add_to(entries.root().dropped, block.dropped);
    entries.root().overwritten += block.events - block.consumed.events;
    clear(block);
    block.next = free_;
    free_ = &block;
  }

  /// In a forked child, which has none of its parent's events. The blocks are never used again,
  /// since the spans that were open still point to them.
  TRACELET_DETAIL_COLD void leave_parent() noexcept {
    for (thread_block* block = entries.root().newest_thread; block != nullptr;
         block = block->older) {
      while (!plan().is_pool() && log == nullptr && block->first != nullptr) release_first(*block);
      block->state = thread_state::free;
      block->is_inherited = 1;
      async_slot* slot = block->first_slot;
      for (std::uint32_t left = block->slot_count; left != 0; --left, slot = slot->next)
        slot->id = 0;
    }
    supply.use(supply.pool());
    threads_ = free_ = entries.root().newest_thread = nullptr;
    alive_ = in_use_ = holders_ = 0;
    entries.root().dropped = entries.root().overwritten = 0;
    entries.root().overwritten_until = entries.root().cleared_ticks = 0;
  }

 private:
  friend class chunk_pool;

  TRACELET_DETAIL_COLD static void clear(thread_block& block) noexcept {
    block.position = nullptr;
    block.budget = 0;
    block.epoch = no_epoch;
    block.open = block.fence = nullptr;
    platform::store_relaxed(block.moving_sites, 0);
    block.has_strays = 0;
    block.events = block.dropped = block.starved_at = 0;
    block.name_size = 0;
    block.first = block.last = nullptr;
    block.consumed = {};
  }

  void touch_and_release(std::span<std::byte> memory) const noexcept {
    platform::touch_pages(memory.data(), memory.size());
    if (!memory.empty()) log->release_chunk(memory);
  }

  TRACELET_DETAIL_COLD void note_time_in(chunk& sealed) const noexcept {
    if (plan().is_ring()) put_raw(tail_of(sealed), clock.now() | ticks_present);
  }

  // Chunks start small, for the sake of short threads, and double. What was written out does not
  // count, or a long schedule would leave each thread with the largest.
  TRACELET_DETAIL_INLINE std::span<std::byte> take_growing(thread_block const& block,
                                                           std::size_t least) noexcept {
    std::size_t size = log != nullptr ? platform::small_page : 256;
    if (chunk const* const last = block.last) {
      std::size_t const unwritten =
          last->size - (block.consumed.index == last->index ? block.consumed.offset : 0);
      // A journal keeps its free chunks by size, so it has fewer sizes.
      while (size <= unwritten) size *= log != nullptr ? 4 : 2;
    }
    if (size > largest_chunk) size = largest_chunk;
    // Deep recursion gets room to go on, not just for one more level.
    while (size < least + kept_for_ends(block)) size *= 2;
    if (log != nullptr) return log->take_chunk(size < largest_chunk ? size : largest_chunk);
    for (; size >= least; size /= 2) {
      if (auto const memory = storage_->acquire(size); memory.size() >= size) {
        return memory.first(size);
      }
    }
    return {};
  }

  // The system reuses ids, and viewers would merge the threads. A small table says which ids may
  // have been seen, and those get one of ours.
  TRACELET_DETAIL_COLD std::uint32_t unique_id(std::uint32_t os_id, std::uint64_t serial) noexcept {
    if (os_id == 0) return static_cast<std::uint32_t>(serial);
    std::uint8_t& seen = seen_ids_[os_id / 8 % sizeof seen_ids_];
    auto const bit = static_cast<std::uint8_t>(1U << os_id % 8);
    bool const is_new = (seen & bit) == 0;
    seen |= bit;
    return is_new ? os_id : 1'000'000'000 + static_cast<std::uint32_t>(serial % 1'000'000'000);
  }

  storage_spec const* storage_;
  thread_block* threads_ = nullptr;
  thread_block* free_ = nullptr;
  std::uint64_t serials_ = 0, sequence_ = 0;
  platform::shared_u64 releases_ = 1;
  std::size_t alive_ = 0, holders_ = 0, in_use_ = 0;
  std::uint8_t seen_ids_[8192]{};
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
