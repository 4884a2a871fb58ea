#pragma once

#include "program.hpp"
#include "torch/interface.hpp"

namespace tracelet::hooks::torch {

/// An operator's span, which may end on another thread. PyTorch wants it on the heap, so each
/// thread keeps a few for its next operators.
struct open_operator final : observer_context {
  explicit open_operator(detail::claimed begun) noexcept : span(begun) {}

  static void* operator new(std::size_t size) noexcept {
    spares& own = kept;
    return own.count != 0 ? own.blocks[--own.count] : allocate(size);
  }

  static void operator delete(void* block) noexcept {
    spares& own = kept;
    own.count < own.room ? void(own.blocks[own.count++] = block) : std::free(block);
  }

  detail::claimed span;

 private:
  struct spares {
    std::size_t count, room;  // there is room only while the thread is sure to free them
    void* blocks[32];
  };

  struct spares_owner {
    spares_owner() noexcept { kept.room = std::size(kept.blocks); }
    spares_owner(spares_owner const&) = delete;
    spares_owner& operator=(spares_owner const&) = delete;
    ~spares_owner() {
      for (kept.room = 0; kept.count != 0;) std::free(kept.blocks[--kept.count]);
    }
  };

  TRACELET_DETAIL_NOINLINE static void* allocate(std::size_t size) noexcept {
    static thread_local spares_owner const owner;
    return std::malloc(size);
  }

  static inline constinit thread_local spares kept{};
};

}  // namespace tracelet::hooks::torch
