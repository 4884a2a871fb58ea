#pragma once

#include "analysis/base/keyed_list.hpp"

// Async spans nest within a category and an id. But those of one of Perfetto's tracks nest whatever
// their categories, and must still do so in another format. So their id's high bits say that.
namespace tracelet::analysis {

inline constexpr std::uint64_t track_mark = 0x7472'6100'0000'0000,
                               track_mask = 0xFFFF'FF00'0000'0000;

constexpr bool is_track_id(std::uint64_t id) noexcept { return (id & track_mask) == track_mark; }

/// It keeps the number's low 40 bits.
constexpr std::uint64_t track_id(std::uint64_t number) noexcept {
  return track_mark | (number & ~track_mask);
}

/// The same for all async spans that may nest in each other.
constexpr std::uint64_t async_key(event const& e) noexcept {
  return e.id ^ fingerprint(e.pid, is_track_id(e.id) ? "" : e.category);
}

}  // namespace tracelet::analysis
