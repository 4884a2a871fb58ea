#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <tracelet/record/storage_plan.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {

/// A storage lends opaque chunks of memory. The tracer makes one object, never destroys it, and
/// calls it under a lock, from any thread. Unless it is a `storage::basic`, it keeps the oldest
/// events.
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

/// The half of a `storage::basic` that lends bytes: a storage that knows how many it has. A keep
/// that reuses chunks acquires them all at once, in at most `capacity` bytes, and for good.
///
/// It may also have any of these.
///
///   static constexpr std::size_t largest_chunk;
///     The most that a keep which does not reuse chunks should ask for, up to 256 KiB. The default
///     is 64 KiB.
///   bool prefault(std::size_t size) noexcept;
///     For `reserve`: takes the page faults of the next `size` bytes now.
///   std::span<std::byte> catalog_area() noexcept, scratch_area() noexcept;
///     Memory for the sites and threads, and to write a trace with. The tracer then uses no heap.
///   static constexpr bool in_file = true;
///     The tracer maps a file, and acquires the bytes only if it cannot.
template <class Memory>
concept memory_policy = storage_policy<Memory> && requires {
  { Memory::capacity } -> std::convertible_to<std::size_t>;
};

/// What a thread does when it records faster than its chunks are drained.
enum class when_full { drop, wait };

namespace storage {

using tracelet::when_full;

namespace keep {

/// A chunk that may be overwritten. Of each thread's, only the oldest may.
struct full_chunk {
  std::uint64_t sequence;  // counts the trace's chunks, in the order that they were begun
  std::size_t held;        // the chunks of its thread; all threads that have ended count as one
  bool thread_has_ended;
};

}  // namespace keep
}  // namespace storage

namespace detail {

template <class Keep>
concept overwrites = Keep::full_chunks ==
                     fate::overwritten&& requires(Keep keep, storage::keep::full_chunk const& chunk,
                                                  pool_state const& pool) {
  { keep.overwrite_order(chunk, pool) }
  noexcept->std::same_as<std::uint64_t>;
};

template <class Keep>
concept drains = (Keep::full_chunks == fate::written || Keep::full_chunks == fate::totalled) &&
                 requires(Keep keep, pool_state const& pool) {
  { Keep::no_room } -> std::convertible_to<when_full>;
  { keep.should_drain(pool) }
  noexcept->std::same_as<bool>;
};

}  // namespace detail

/// The half of a `storage::basic` that says what becomes of full chunks, by its constant
/// `keep::fate full_chunks`. The tracer makes one object, never destroys it, and calls it under the
/// same lock as the memory. It must not call its tracer.
///
///   kept                 Needs nothing more.
///   overwritten          `overwrite_order(full_chunk, pool_state)`: when no chunk is free, the one
///                        with the lowest number is reused.
///   written, totalled    `should_drain(pool_state)` is asked whenever a thread has taken a chunk.
///                        The constant `when_full no_room` says what a thread does that finds none.
///
/// It may also have `on_fork()`, which runs in a forked child, and `on_close()`, which runs when
/// recording stops for good. All its functions are `noexcept`.
template <class Keep>
concept keep_policy = std::default_initializable<Keep> &&
    (Keep::full_chunks == detail::fate::kept || detail::overwrites<Keep> || detail::drains<Keep>);

}  // namespace TRACELET_ABI
}  // namespace tracelet
