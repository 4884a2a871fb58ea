#pragma once

#include <tracelet/storage/growing.hpp>
#include <type_traits>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// Its memory is for what the file cannot take.
template <std::uint64_t Bytes>
struct logged_storage : slabs {
  using keep_type = storage::keep::oldest;
  static constexpr storage_plan plan{
      .largest_chunk = full_chunk_size, .in_file = true, .has_log = true, .log_limit = Bytes};

  logged_storage() noexcept : slabs(SIZE_MAX) {}
};

}  // namespace detail

namespace storage {

/// Keeps the events in a file beside the output, which outlives the process. It is named as the
/// output with ".tracelet" appended, and is removed after a complete final write. Past its limit it
/// keeps the newest events, and counts the rest. TRACELET_LIMIT overrides `Bytes`, and 0 lets the
/// file system decide.
///
/// On a system that has no journals, it is `growing`.
template <std::size_t Bytes = 0>
struct journal : std::conditional_t<detail::platform::can_map_files, detail::logged_storage<Bytes>,
                                    growing<Bytes != 0 ? Bytes : detail::memory_limit>> {};

}  // namespace storage
}  // namespace TRACELET_ABI
}  // namespace tracelet
