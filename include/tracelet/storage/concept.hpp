#pragma once

#include <concepts>
#include <cstddef>
#include <span>
#include <tracelet/base/settings.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {

/// A storage lends opaque chunks of memory. The tracer makes one object, never destroys it, and
/// calls it under a lock, from any thread.
///
/// `acquire(size)` returns `size` bytes aligned as `malloc` aligns them, or an empty span if it has
/// no such room; the tracer then tries smaller sizes, and after that counts events as dropped.
/// Sizes are powers of two. `release` takes back a chunk whose events are no longer needed.
template <class S>
concept storage_policy = std::default_initializable<S> &&
    requires(S storage, std::size_t size, std::span<std::byte> chunk) {
  { storage.acquire(size) }
  noexcept->std::same_as<std::span<std::byte>>;
  { storage.release(chunk) }
  noexcept;
};

namespace detail {

inline constexpr std::size_t kibibyte = 1024;
inline constexpr std::size_t mebibyte = 1024 * kibibyte;

/// When a full chunk comes back to its storage.
enum class reuse { never, when_oldest, when_written, when_totalled };

/// What the recorder needs to know of a storage. A user's has these defaults.
struct storage_plan {
  reuse reused = reuse::never;
  std::size_t largest_chunk = 64 * kibibyte;
  /// If chunks are reused: how many there are. They then all have the largest size.
  std::size_t chunk_count = 0;
  bool waits = false;
  bool in_file = false;

  constexpr bool is_pool() const noexcept { return reused != reuse::never; }
  constexpr bool is_drained() const noexcept {
    return reused == reuse::when_written || reused == reuse::when_totalled;
  }
};

template <class Storage>
constexpr storage_plan plan_of() noexcept {
  if constexpr (requires { storage_plan{Storage::plan}; }) {
    return Storage::plan;
  } else {
    return {};
  }
}

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
