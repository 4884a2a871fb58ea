#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <tracelet/record/layout.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

inline constexpr std::string_view mapped_magic = "\x89TRACMAP";
inline constexpr std::uint32_t mapped_version = 2;

/// The start of a mapped file. The root follows, then the rest of the catalog, then the chunks.
struct mapped_header {
  char magic[8];
  std::uint32_t version;
  std::uint32_t chunk_size;
  std::uint64_t address;  // where the writer had the file, which its pointers count from
  std::uint64_t chunks_offset;
  std::uint64_t chunk_count;
  std::uint64_t unused[3];
};

// The sizes with 8-byte pointers. Those of version 1 differ only in the root, which had 104 bytes.
static_assert(sizeof(void*) != 8 ||
              (sizeof(mapped_header) == 64 && sizeof(trace_root) == 112 && sizeof(chunk) == 64 &&
               sizeof(thread_block) == 256 && sizeof(site_entry) == 32 &&
               sizeof(fact_entry) == 32 && sizeof(async_slot) == 40 && sizeof(async_end) == 32));
// A reader of a live file fetches these two alone.
static_assert(offsetof(thread_block, position) == 0 && offsetof(chunk, sequence) == 0);
// Records are 8 bytes apart, and an open span's entry lies in the room kept for its end.
static_assert(sizeof(chunk) % sizeof(record) == 0 && sizeof(async_end) % sizeof(record) == 0 &&
              sizeof(open_entry) == sizeof(record));

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
