#pragma once

#include <cstdint>
#include <string_view>
#include <tracelet/record/layout.hpp>

// An image is a stored format, the same for 32-bit and 64-bit programs: see docs/formats.md. It is
// this header, the names, and equal chunks.

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

inline constexpr std::string_view image_magic = "\x89TRACIMG";
inline constexpr std::uint32_t image_version = 2;
inline constexpr std::size_t image_limit = std::size_t{64} * 1024 * 1024;

struct image_header {
  char magic[8];
  std::uint32_t version, size;
  std::uint32_t chunks_offset, chunk_size;
  std::uint32_t names_end;  // an offset
  std::uint32_t dropped;
  std::uint32_t unnamed;  // how often the names had no room
  std::uint32_t unused;
  std::uint64_t origin_ticks;
  double ticks_per_second;
};

/// An entry among the names is 2 bytes of size, and then starts with a `site_kind` or one of these.
enum class entry_kind : char {
  context_name = 'T',  // 4 bytes of context, and text
  fact = 'M',          // a `field_kind`, 8 bytes of bits, a key with a null character, and text
  slot = 'A',          // ends with an `async_slot`
  other = '-',         // only the program's business
};

/// The records follow. The chunk's last 4 bytes repeat `sequence`, so a copy that has the same at
/// both ends was not overtaken.
struct image_chunk {
  std::uint32_t sequence;       // counts the chunks from 1; 0 while this one is not whole
  std::uint32_t used;           // the end of the records
  std::uint32_t carried;        // the end of the begins that are repeated from earlier chunks
  std::uint32_t previous_used;  // of the chunk before, at its end
  std::uint64_t events_before;  // less those carried
};

/// All contexts share the chunks. A record with this and a context in its head, and the clock's
/// high half in `low`, says whose the next ones are.
inline constexpr std::uint32_t context_head = 0xF000'0000;

constexpr std::uint32_t sequence_after(std::uint32_t sequence) noexcept {
  return sequence + 1 != 0 ? sequence + 1 : 1;
}

/// Its pointer is padded to 8 bytes everywhere.
inline constexpr std::size_t image_slot_size = 40;

static_assert(sizeof(async_slot) == image_slot_size && sizeof(image_header) == 56 &&
              sizeof(image_chunk) == 24);

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
