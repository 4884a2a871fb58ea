#pragma once

#include <tracelet/platform/atomic.hpp>
#include <tracelet/platform/contexts/context.hpp>
#include <tracelet/platform/time.hpp>

#if TRACELET_DETAIL_POSIX
#include <sched.h>
#endif

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail::platform {

/// Lets one thread in at a time. It needs no library, and never waits for good.
template <class Key>
class TRACELET_DETAIL_SHARED contexts {
 public:
  /// False in a signal handler that came while its thread was inside.
  bool enter() noexcept {
    if (is_inside) return false;
    is_inside = true;
    keep_order();
    return is_inside = take() || wait();
  }

  void leave() noexcept {
    store_release(state_, free);
    keep_order();
    is_inside = false;
  }

  static constexpr bool is_privileged() noexcept { return true; }

  std::uint32_t present() noexcept {
    if (own == 0) own = add_to(threads_, 1) & context_number_mask;
    return own;
  }
  static void run_as(std::uint32_t task) noexcept { own = task; }

  /// For a counter that is also raised from outside.
  static void raise(std::uint32_t& counter) noexcept { add_to(counter, 1); }

 private:
  static constexpr std::uint32_t free = 0, taken = 1, stuck = 2;
  static constexpr std::uint64_t patience_ns = 1'000'000'000;

  bool take() noexcept {
    std::uint32_t expected = free;
    return compare_exchange(state_, expected, taken);
  }

  /// The holder may be stopped, or after a fork be gone. Only the first to find that out waits for
  /// it.
  TRACELET_DETAIL_COLD bool wait() noexcept {
    std::uint64_t since = steady_ns();
    for (std::uint32_t seen = taken; seen != stuck; seen = load_relaxed(state_)) {
      if (seen == free && take()) return true;
      if (seen == free) since = steady_ns();
      if (seen == taken && steady_ns() - since > patience_ns) compare_exchange(state_, seen, stuck);
#if TRACELET_DETAIL_POSIX
      ::sched_yield();
#endif
    }
    return false;
  }

  static inline constinit thread_local std::uint32_t own = 0;
  static inline constinit thread_local bool is_inside = false;
  std::uint32_t state_ = free, threads_ = 0;
};

}  // namespace detail::platform
}  // namespace TRACELET_ABI
}  // namespace tracelet
