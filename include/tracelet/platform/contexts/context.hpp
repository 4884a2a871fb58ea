#pragma once

#include <cstdint>
#include <tracelet/platform/system.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail::platform {

inline constexpr bool is_bare_metal = TRACELET_DETAIL_CORTEX_M;

/// What runs: a kind, and in the low 24 bits its number.
enum context_kind : std::uint32_t {
  thread_context = 0,  // without an operating system there is only number 0
  task_context = 1U << 24U,
  interrupt_context = 2U << 24U,
};
inline constexpr std::uint32_t context_number_mask = task_context - 1;
inline constexpr std::uint32_t systick_context = interrupt_context | 15U;

}  // namespace detail::platform
}  // namespace TRACELET_ABI
}  // namespace tracelet
