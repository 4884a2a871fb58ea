#pragma once

#include <tracelet/executorch/runtime.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {

#if TRACELET_DETAIL_HAS_EXECUTORCH

namespace detail::et {

/// The runtime tells an `EventTracer` of no allocation, so its allocators must count for
/// themselves.
template <tracer_or_category T, fixed_string Name,
          std::derived_from<runtime::MemoryAllocator> Allocator>
class recording_allocator : public Allocator {
 public:
  using Allocator::Allocator;
  recording_allocator(recording_allocator const&) = delete;
  recording_allocator& operator=(recording_allocator const&) = delete;
  ~recording_allocator() override { count_all_as_freed(); }

  void* allocate(std::size_t bytes, std::size_t alignment = Allocator::kDefaultAlignment) override {
    void* const memory = Allocator::allocate(bytes, alignment);
    if (memory != nullptr) {
      live_ += bytes;
      log_memory<Name>(counter{}, 1, bytes);
    }
    return memory;
  }

  void reset() override {
    Allocator::reset();
    count_all_as_freed();
  }

 private:
  using counter = site_for<typename T::source, Name, "", 0>;

  void count_all_as_freed() noexcept {
    // The temporary allocator is reset after every instruction, and is mostly empty.
    if (live_ != 0) log_memory<Name>(counter{}, -1, std::exchange(live_, 0U));
  }

  std::size_t live_ = 0;
};

}  // namespace detail::et

/// An `Allocator` whose live and peak bytes are the counter `Name`, as with TRACELET_ALLOC. If `T`
/// is null, it is `Allocator` itself.
template <detail::et::tracer_or_category T, detail::fixed_string Name,
          class Allocator = ::executorch::runtime::MemoryAllocator>
using executorch_allocator =
    std::conditional_t<T::enabled, detail::et::recording_allocator<T, Name, Allocator>, Allocator>;

#else

template <class T, detail::fixed_string Name, class Allocator = void>
class executorch_allocator : detail::et::missing_runtime<T> {};

#endif

}  // namespace TRACELET_ABI
}  // namespace tracelet
