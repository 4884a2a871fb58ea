#pragma once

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

/// What a thread keeps for each tracer. It has no destructor, so it serves to the thread's end.
struct thread_locals {
  /// The block for inline code; `no_block` sends every event out of line.
  thread_block* fast = const_cast<thread_block*>(&no_block);
  thread_block* own = nullptr;
  /// Inside the tracer. Its own use of a traced `operator new` must not come back to it.
  bool busy = false;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
