#pragma once

#include <cstddef>
#include <tracelet/base/free_chunks.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace storage::keep {

/// What becomes of a chunk that its thread has filled. All but `kept` reuse it.
enum class fate {
  kept,         // it stays until the trace is written
  overwritten,  // it stays until there is no free chunk
  written,      // a background thread passes its events to the outputs
  totalled,     // its spans are folded into statistics
};

/// The equal chunks of a storage that reuses them.
struct pool_state {
  std::size_t chunks;
  std::size_t in_use;
  std::size_t threads;  // those that have recorded and are alive
};

}  // namespace storage::keep

namespace detail {

using storage::keep::fate;
using storage::keep::pool_state;

/// The most that a chunk is wanted to hold. Deep recursion may get twice that.
inline constexpr std::size_t full_chunk_size = 256 * kibibyte;

/// What a trace may take of the memory by default.
inline constexpr std::size_t memory_limit = 256 * mebibyte;

/// A storage's constants. A bare memory has these defaults.
struct storage_plan {
  fate full_chunks = fate::kept;
  std::size_t largest_chunk = 64 * kibibyte;
  /// If chunks are reused: how many there are. They then all have the largest size.
  std::size_t chunk_count = 0;
  bool waits = false;
  bool in_file = false;
  /// A journal copies full chunks into a log. Its limit is 0 where that is left to run time.
  bool has_log = false;
  std::uint64_t log_limit = 0;
  /// For an image, which has no engine: its bytes, and how many of them are for names.
  std::size_t image_size = 0, image_names = 0;

  constexpr bool is_image() const noexcept { return image_size != 0; }
  constexpr bool is_pool() const noexcept { return full_chunks != fate::kept; }
  constexpr bool is_ring() const noexcept { return full_chunks == fate::overwritten; }
  constexpr bool overwrites() const noexcept { return is_ring() || has_log; }
  constexpr bool is_drained() const noexcept { return is_pool() && !is_ring(); }
  constexpr std::size_t pool_bytes() const noexcept { return chunk_count * largest_chunk; }
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
