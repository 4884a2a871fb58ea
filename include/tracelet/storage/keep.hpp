#pragma once

#include <tracelet/storage/concept.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace storage::keep {

/// Keeps the oldest events, and counts the rest.
struct oldest {
  static constexpr fate full_chunks = fate::kept;
};

/// Overwrites the oldest chunk, except that a busy thread cannot push out the quiet ones: each
/// keeps a share of the ring while any other holds more than its own.
struct newest {
  static constexpr fate full_chunks = fate::overwritten;

  static std::uint64_t overwrite_order(full_chunk const& chunk, pool_state const& pool) noexcept {
    std::size_t const share = pool.chunks / (4 * (pool.threads + 1));
    // At least two, since a thread's current chunk may still be empty.
    bool const is_within_share = chunk.held <= 2 || chunk.held <= share;
    return chunk.sequence + (is_within_share ? UINT64_MAX / 2 : 0);
  }
};

/// Has the outputs written as the program runs.
template <when_full Full = when_full::drop>
struct draining {
  static constexpr fate full_chunks = fate::written;
  static constexpr when_full no_room = Full;

  static bool should_drain(pool_state const& pool) noexcept {
    return pool.in_use >= pool.chunks / 8;
  }
};

/// Folds each chunk into statistics as soon as it is full.
struct totals {
  static constexpr fate full_chunks = fate::totalled;
  static constexpr when_full no_room = when_full::wait;

  static bool should_drain(pool_state const& /*pool*/) noexcept { return true; }
};

}  // namespace storage::keep
}  // namespace TRACELET_ABI
}  // namespace tracelet
