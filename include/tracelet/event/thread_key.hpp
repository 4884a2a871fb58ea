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
constexpr std::uint32_t pid_of(std::uint64_t key) noexcept {
  return static_cast<std::uint32_t>(key >> 32U);
}
constexpr std::uint32_t tid_of(std::uint64_t key) noexcept {
  return static_cast<std::uint32_t>(key);
}

// Thread ids above the real ones, yet within a signed 32 bits.
inline constexpr std::uint32_t first_track_id = 2'000'000'000;
inline constexpr std::uint32_t first_invented_id =
    2'100'000'000;  // for another tool's, such as "main"

/// Whether this is the timeline of a `track`.
constexpr bool is_track(std::uint32_t tid) noexcept { return tid - first_track_id < 1'000'000; }

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
