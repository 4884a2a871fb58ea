#pragma once

#include <tracelet/base/c_types.h>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <tracelet/record/backend.hpp>

namespace tracelet::nvtx {

using span = tracelet_detail_span;

/// A thread's pushed ranges. Each domain has a stack of its own among them.
class range_stack {
 public:
  struct range {
    void const* domain;
    detail::claimed begun;
    int level;  // in its domain, from 0
  };

  /// The new range, or null if there is no room.
  TRACELET_DETAIL_INLINE range* push(void const* domain) noexcept {
    if (size_ == limit) return ++excess_, nullptr;
    range const* const outer = innermost(domain);
    // Member by member: copying one that was just put together stalls the CPU.
    range& added = ranges_[size_++];
    added.domain = domain;
    added.begun.block = nullptr;
    added.level = outer != nullptr ? outer->level + 1 : 0;
    return &added;
  }

  /// With a level of -1 if there is none to end.
  TRACELET_DETAIL_INLINE range pop(void const* domain) noexcept {
    range* at = excess_ == 0 ? innermost(domain) : nullptr;
    if (excess_ != 0) --excess_;
    if (at == nullptr) return {domain, {}, -1};
    range const ended = *at;
    for (--size_; at != ranges_ + size_; ++at) *at = at[1];
    return ended;
  }

 private:
  static constexpr std::size_t limit = 512;

  range* innermost(void const* domain) noexcept {
    for (std::size_t at = size_; at-- > 0;) {
      if (ranges_[at].domain == domain) return &ranges_[at];
    }
    return nullptr;
  }

  std::size_t size_ = 0, excess_ = 0;
  range ranges_[limit]{};
};

/// The ranges that were started, by their ids. An id that is wrong, or has ended, finds nothing.
class range_table {
 public:
  /// An id that holds a place for a span, or 0.
  std::uint64_t reserve() noexcept {
    if (open_.fetch_add(1, std::memory_order_relaxed) >= limit)
      return open_.fetch_sub(1, std::memory_order_relaxed), 0;
    for (;;) {
      std::uint64_t const id = last_id_.fetch_add(1, std::memory_order_relaxed) + 1;
      std::uint64_t seen = vacant;
      if (place_of(id).id.compare_exchange_strong(seen, in_use, std::memory_order_acquire))
        return id;
    }
  }

  void fill(std::uint64_t id, span begun) noexcept {
    place_of(id).begun = begun;
    place_of(id).id.store(id, std::memory_order_release);
  }

  span take(std::uint64_t id) noexcept {
    place& own = place_of(id);
    if (id == vacant || id == in_use ||
        !own.id.compare_exchange_strong(id, in_use, std::memory_order_acquire))
      return {};
    span const begun = own.begun;
    own.id.store(vacant, std::memory_order_release);
    open_.fetch_sub(1, std::memory_order_relaxed);
    return begun;
  }

 private:
  static constexpr std::uint64_t vacant = 0, in_use = ~std::uint64_t{0};
  static constexpr std::size_t limit = 65'536;

  struct place {
    std::atomic<std::uint64_t> id = vacant;
    span begun{};
  };

  place& place_of(std::uint64_t id) noexcept { return places_[id % limit]; }

  std::atomic<std::uint64_t> last_id_ = 0, open_ = 0;
  place places_[limit];
};

}  // namespace tracelet::nvtx
