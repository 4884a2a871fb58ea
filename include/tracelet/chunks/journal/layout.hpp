#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <tracelet/base/free_chunks.hpp>
#include <tracelet/record/layout.hpp>

// A journal is a row of extents, each of one of three kinds: a part of the catalog, chunks that
// threads write into, or a part of the log, which has copies of chunks that are full. The first two
// are mapped. See docs/formats.md before changing any of it.

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

inline constexpr std::string_view mapped_magic = "\x89TRACMAP";
inline constexpr std::uint32_t mapped_version = 3;

/// Every extent is a multiple of this, the largest page in common use.
inline constexpr std::size_t extent_unit = 64 * kibibyte;

enum class journal_state : std::uint32_t { being_made, in_use, finished };

/// The start of each extent of the catalog. The file's first is one, and has the root next.
struct catalog_header {
  char magic[8];
  std::uint32_t version;
  journal_state state;    // only in the first
  std::uint64_t address;  // where the writer has it, which pointers into it count from
  std::uint64_t size;
  catalog_header* next;
  // Only in the first.
  platform::shared_u64 log_start, log_end;  // it has the chunks whose positions lie between these
  std::uint64_t file_size;
};

/// The header of a chunk in the log.
struct logged_header {
  std::uint64_t position;  // counts the bytes that were ever logged, from 1
  std::uint64_t thread, index, events_before;
  std::uint32_t extent_size, size, carried;
  std::uint32_t tag;     // where a `chunk` has its address, which is never odd
  std::uint64_t ticks;   // no event in it is later
  std::uint64_t length;  // to the next chunk of its extent
};
inline constexpr std::uint32_t logged_tag = 0x474F'4C21;

// The sizes with 8-byte pointers.
static_assert(sizeof(void*) != 8 ||
              (sizeof(catalog_header) == 64 && sizeof(trace_root) == 120 && sizeof(chunk) == 64 &&
               sizeof(thread_block) == 320 && sizeof(site_entry) == 32 &&
               sizeof(fact_entry) == 32 && sizeof(async_slot) == 40 && sizeof(async_end) == 32));
static_assert(sizeof(void*) != 8 || (sizeof(logged_header) == sizeof(chunk) &&
                                     offsetof(logged_header, tag) == offsetof(chunk, address)));
// A reader of a live file fetches these two alone.
static_assert(offsetof(thread_block, position) == 0 && offsetof(chunk, sequence) == 0);
// Records are 8 bytes apart, and an open span's entry lies in the room kept for its end.
static_assert(sizeof(chunk) % sizeof(record) == 0 && sizeof(async_end) % sizeof(record) == 0 &&
              sizeof(open_entry) == sizeof(record));

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
