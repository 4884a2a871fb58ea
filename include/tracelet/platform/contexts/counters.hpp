#pragma once

#include <cstdint>
#include <tracelet/base/compiler.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail::platform {

/// A register of a Cortex-M's system space, as the ARMv6-M and ARMv7-M manuals place them.
enum class core_register : std::uintptr_t {
  dwt_control = 0xE000'1000,
  dwt_cycles = 0xE000'1004,
  dwt_lock = 0xE000'1FB0,
  systick_control = 0xE000'E010,
  systick_reload = 0xE000'E014,
  systick_value = 0xE000'E018,
  interrupt_state = 0xE000'ED04,
  debug_control = 0xE000'EDFC,
};

TRACELET_DETAIL_INLINE std::uint32_t volatile& word_at(core_register address) noexcept {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return *reinterpret_cast<std::uint32_t volatile*>(static_cast<std::uintptr_t>(address));
}

}  // namespace detail::platform
}  // namespace TRACELET_ABI
}  // namespace tracelet
