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
/// linker. A later thread may get the same pointer, so a thread may sit only if it is sure to
/// leave.
struct seat {
  std::uintptr_t thread;  // its `thread_pointer`, or 0
  thread_block* fast;
};

/// Each thread has one seat that it may take. If another has that, it uses its thread-local.
struct seating {
  seat seats[platform::has_thread_pointer ? 512 : 1];

  TRACELET_DETAIL_INLINE seat& place_of(std::uintptr_t thread) noexcept {
    return seats[(static_cast<std::uint32_t>(thread >> 12U) * 0x9E3779B9U >> 23U) %
                 std::size(seats)];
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
  seat* taken = nullptr;

  void use(thread_block const* block) noexcept {
    fast = const_cast<thread_block*>(block);
    if (taken != nullptr) taken->fast = fast;
  }

  // These two need the trace buffer's lock.
  TRACELET_DETAIL_INLINE void take_seat(seating& all) noexcept {
    std::uintptr_t const self = platform::thread_pointer();
    seat& place = all.place_of(self);
    if (!platform::has_thread_pointer || !is_watched || is_ending ||
        (place.thread != 0 && place.thread != self))
      return;
    taken = &place;
    place.fast = fast;
    platform::store_release(place.thread, self);
  }
  TRACELET_DETAIL_INLINE void leave_seat() noexcept {
    if (taken != nullptr) platform::store_relaxed(taken->thread, 0);
    taken = nullptr;
    is_ending = true;
  }
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
