#pragma once

#include <cstdint>
#include <tracelet/event/event.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// One number for a thread of any process.
constexpr std::uint64_t thread_key(std::uint32_t pid, std::uint32_t tid) noexcept {
  return std::uint64_t{pid} << 32U | tid;
}
constexpr std::uint64_t thread_key(event const& e) noexcept { return thread_key(e.pid, e.tid); }

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
