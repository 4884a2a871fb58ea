#pragma once

#include <tracelet/platform/atomic.hpp>
#include <tracelet/platform/contexts/context.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail::platform {

/// Lets one context of a core in at a time, by masking interrupts. That needs no atomic
/// instruction, which a Cortex-M0 lacks.
template <class Key>
class contexts {
 public:
  /// False in a fault or a non-maskable interrupt that came while another was inside.
  TRACELET_DETAIL_INLINE bool enter() noexcept {
    std::uint32_t mask = 0;
    asm volatile("mrs %0, primask\n\tcpsid i" : "=r"(mask) : : "memory");
    if (is_taken_) {
      restore(mask);
      return false;
    }
    is_taken_ = true;
    keep_order();
    mask_ = mask;
    return true;
  }

  TRACELET_DETAIL_INLINE void leave() noexcept {
    std::uint32_t const mask = mask_;
    keep_order();
    is_taken_ = false;
    restore(mask);
  }

  /// A handler always is. Any code may read CONTROL, whose bit is 0 on a core without the mode.
  TRACELET_DETAIL_INLINE static bool is_privileged() noexcept {
    constexpr std::uint32_t threads_are_unprivileged = 1;
    std::uint32_t control = 0;
    asm volatile("mrs %0, control" : "=r"(control));
    return (control & threads_are_unprivileged) == 0 || active_exception() != 0;
  }

  TRACELET_DETAIL_INLINE std::uint32_t present() const noexcept {
    std::uint32_t const exception = active_exception();
    return exception != 0 ? interrupt_context | exception : load_relaxed(task_);
  }
  TRACELET_DETAIL_INLINE void run_as(std::uint32_t task) noexcept { store_relaxed(task_, task); }

  /// For a counter that is also raised from outside.
  TRACELET_DETAIL_INLINE static void raise(std::uint32_t& counter) noexcept { ++counter; }

 private:
  TRACELET_DETAIL_INLINE static std::uint32_t active_exception() noexcept {
    std::uint32_t exception = 0;
    asm volatile("mrs %0, ipsr" : "=r"(exception));
    return exception;
  }

  TRACELET_DETAIL_INLINE static void restore(std::uint32_t mask) noexcept {
    asm volatile("msr primask, %0" : : "r"(mask) : "memory");
  }

  std::uint32_t task_ = thread_context, mask_ = 0;
  bool is_taken_ = false;
};

}  // namespace detail::platform
}  // namespace TRACELET_ABI
}  // namespace tracelet
