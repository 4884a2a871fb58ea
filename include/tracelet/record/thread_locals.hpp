#pragma once

#include <tracelet/platform/thread_local.hpp>
#include <tracelet/record/layout.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// A thread starts with this block. No clock matches its epoch, so it is never written.
inline constexpr thread_block no_block = [] {
  thread_block block{};
  block.epoch = no_epoch;
  return block;
}();

/// A copy of a thread's `fast` that a shared library can reach without a call into the dynamic
/// linker. A later thread may get the same pointer, so a thread takes an entry only if it is sure
/// to give it up.
struct block_cache_entry {
  std::uintptr_t thread;  // its `thread_pointer`, or 0
  thread_block* fast;
};

/// Each thread has one entry that it may take. If another has that, it uses its thread-local.
struct block_cache {
  block_cache_entry entries[platform::has_thread_pointer ? 512 : 1];

  TRACELET_DETAIL_INLINE block_cache_entry& entry_for(std::uintptr_t thread) noexcept {
    return entries[(static_cast<std::uint32_t>(thread >> 12U) * 0x9E3779B9U >> 23U) %
                   std::size(entries)];
  }
};

/// What a thread keeps for each tracer. It has no destructor, so it serves to the thread's end.
struct thread_locals {
  /// The block for inline code; `no_block` sends every event out of line.
  thread_block* fast = const_cast<thread_block*>(&no_block);
  thread_block* own = nullptr;
  /// Inside the tracer. Its own use of a traced `operator new` must not come back to it.
  bool busy = false;
  bool is_watched = false, is_ending = false;  // by the hook for its end
  block_cache_entry* cache_entry = nullptr;

  void use(thread_block const* block) noexcept {
    fast = const_cast<thread_block*>(block);
    if (cache_entry != nullptr) cache_entry->fast = fast;
  }

  // These two need the trace buffer's lock.
  TRACELET_DETAIL_INLINE void enter_cache(block_cache& cache) noexcept {
    std::uintptr_t const self = platform::thread_pointer();
    block_cache_entry& entry = cache.entry_for(self);
    if (!platform::has_thread_pointer || !is_watched || is_ending ||
        (entry.thread != 0 && entry.thread != self))
      return;
    cache_entry = &entry;
    entry.fast = fast;
    platform::store_release(entry.thread, self);
  }
  TRACELET_DETAIL_INLINE void leave_cache() noexcept {
    if (cache_entry != nullptr) platform::store_relaxed(cache_entry->thread, 0);
    cache_entry = nullptr;
    is_ending = true;
  }
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
