#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <tracelet/base/fixed_string.hpp>
#include <tracelet/event/field.hpp>
#include <tracelet/platform/atomic.hpp>

// How a trace lies in memory. A journal holds this very memory, so on 64-bit systems it is a
// stored format: see docs/formats.md before changing any of it.

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// The 8 bytes that start every record. The top bits of `head` tell them apart.
///
/// | 0   | the end of its target, or of a scope: the rest is the whole clock, XOR its hash    |
/// | 10  | an event of the site with this hash and id; its values follow, padded to 8 bytes   |
/// | 110 | the next record is about the open span that began with this id and `low`           |
/// | 111 | `epoch_head`, `async_end_head`, or `foreign_head`, a tag and an id: a foreign target  |
struct record {
  std::uint32_t low;  // the low half of the clock
  std::uint32_t head;

  friend bool operator==(record, record) = default;
};
static_assert(sizeof(record) == 8);

inline constexpr std::uint32_t site_head = 0x8000'0000;
inline constexpr std::uint32_t target_head = 0xC000'0000;
inline constexpr std::uint32_t epoch_head = 0xE000'0000;  // `low` is the clock's new high half
inline constexpr std::uint32_t async_end_head = 0xE000'0001;
inline constexpr std::uint32_t foreign_head = 0xE800'0000;
inline constexpr std::uint32_t site_id_mask = 0x0007'FFFF;
inline constexpr std::uint32_t no_epoch = 0xFFFF'FFFF;
inline constexpr std::uint64_t tick_mask = ~std::uint64_t{0} >> 1U;

inline constexpr std::uint64_t ticks_present = ~tick_mask;  // tells a reading of 0 from none

/// A scope's end may never come, as after a `longjmp`. So each end says which site it is of, by a
/// hash of 10 bits that is XORed into the top of the clock, where nothing changes for weeks.
/// Only scopes have one.
inline constexpr std::uint32_t scope_hash_unit = 1U << 21U;

TRACELET_DETAIL_INLINE constexpr std::uint32_t hash_scope(std::string_view name,
                                                          std::uint32_t line) noexcept {
  return static_cast<std::uint32_t>((hash_text(name) + line) % 1023 + 1) * scope_hash_unit;
}

constexpr std::uint32_t head_of(std::uint32_t site_id, std::uint32_t scope_hash) noexcept {
  return site_head | scope_hash >> 2U | site_id;
}

constexpr std::uint32_t scope_hash_in(record begin) noexcept {
  return (begin.head & 0x1FF8'0000U) << 2U;
}

constexpr std::size_t padded(std::size_t size) noexcept { return (size + 7) & ~std::size_t{7}; }

template <class T>
TRACELET_DETAIL_INLINE std::byte* put_raw(std::byte* at, T const& value) noexcept {
  std::memcpy(at, &value, sizeof value);
  return at + sizeof value;
}
/// Half by half. The stores are atomic only so that the compiler spends no instructions on joining
/// them.
TRACELET_DETAIL_INLINE std::byte* put_record(std::byte* at, record r) noexcept {
  auto* const halves = reinterpret_cast<std::uint32_t*>(at);
  platform::store_relaxed(halves[0], r.low);
  platform::store_relaxed(halves[1], r.head);
  return at + sizeof r;
}
template <class T>
TRACELET_DETAIL_INLINE T get_raw(void const* at) noexcept {
  T value;
  std::memcpy(&value, at, sizeof value);
  return value;
}

enum class site_kind : char {
  scope = 's',
  span = 'h',  // has a name in the source, so it may end out of turn, or give way to its next phase
  note = 'n',  // more arguments for its target
  instant = 'i',
  step = 'm',
  counter = 'c',
  async_begin = 'a',  // the first value is the span's id
  async_note = 'b',   // likewise
  track_span = 't',   // the first values are the track, a tick, and two offsets from it in ns
  tensor_data = 'd',  // an id, and bytes
  name = 'N',         // no site, but an interned name: its text stands in place of a schema
};

constexpr bool begins_span(site_kind kind) noexcept {
  return kind == site_kind::scope || kind == site_kind::span;
}

/// Whether a record is an event of its own, and not part of another.
constexpr bool is_counted(site_kind kind) noexcept {
  return kind != site_kind::note && kind != site_kind::async_note && kind != site_kind::tensor_data;
}

constexpr record target_of(record begin) noexcept { return {begin.low, begin.head | target_head}; }
/// The same for a span that began on the thread with this tag. Its end has no scope hash.
constexpr record foreign_target_of(record begin, std::uint8_t tag) noexcept {
  return {begin.low, foreign_head | std::uint32_t{tag} << 19U | (begin.head & site_id_mask)};
}
constexpr bool is_foreign(record r) noexcept { return (r.head & 0xF800'0000U) == foreign_head; }

/// The site's bit in a set that may hold some others by mistake.
constexpr std::uint64_t site_bit(record begin) noexcept {
  return std::uint64_t{1} << begin.head % 64;
}

/// A whole async span but for its arguments, since its begin may have been overwritten.
struct async_end {
  record start;  // `low` is the site's id
  std::uint64_t id, begin_ticks, end_ticks;
};

/// In a slot's id: one of the threads that share the span's handle is ending it.
inline constexpr std::uint64_t ending_flag = std::uint64_t{1} << 63U;

/// Holds an async span while it is open, and its end if storage had no room for that.
struct async_slot {
  async_slot* next;           // a circle
  platform::shared_u64 id;    // 0 while free
  platform::shared_u64 site;  // its id; the high half is the id of the thread that began the span
  platform::shared_u64 begin_ticks;
  platform::shared_u64 stranded_end;  // with `ticks_present`
};

/// Where the begin of an open span lies, so that it can be carried into the next chunk.
struct open_entry {
  std::uint16_t offset, size;  // in records; the first from the chunk's start
  std::uint32_t epoch;
};

/// As far as an `open_entry` reaches.
inline constexpr std::size_t chunk_size_limit = 0x10000 * sizeof(record);

/// The header of a chunk; records follow it. Once a ring's is sealed, its last 8 bytes are the
/// clock's reading at that time.
struct chunk {
  platform::shared_u64 sequence;  // counts the tracer's chunks from 1; 0 while this one is empty
  std::uint64_t thread;           // the owner's serial number
  std::uint64_t index;            // counts the owner's chunks
  std::uint64_t events_before;    // the owner's events in earlier chunks, less those carried
  std::uint32_t size;
  std::uint32_t sealed;   // the end of the records; 0 while the owner still appends
  std::uint32_t carried;  // the end of the records repeated from earlier chunks
  std::uint32_t address;  // the low half of its own, which its owner's position counts from
  chunk* next;
  std::byte* copy_to;  // a snapshot wants a copy there before the chunk is reused

  std::byte* bytes() noexcept { return reinterpret_cast<std::byte*>(this); }
};

/// How far a thread's records have been written out, or cleared.
struct read_cursor {
  std::uint64_t index;   // of the chunk
  std::uint64_t events;  // before the cursor
  std::uint32_t offset;
  std::uint32_t keeps_open;  // whether spans open at the cursor still belong to the trace
};

struct logged_chunk;

enum class thread_state : std::uint32_t { free, alive, dead };

inline constexpr std::size_t thread_name_limit = 96;

/// One thread's part of a trace. The tracer owns it, so it outlives the thread.
struct alignas(64) thread_block {
  // Written by the thread itself, for each event.
  std::byte* position;    // stored with release, which publishes the records before it
  std::ptrdiff_t budget;  // the free bytes, less those kept for the ends of open spans
  std::uint32_t epoch;
  std::uint32_t tid;
  open_entry* open;             // a stack that grows down through the bytes kept for ends
  platform::shared_u64 events;  // rings and journals only
  platform::shared_u64 dropped;
  std::uint64_t async_count;
  std::uint64_t starved_at;  // the trace buffer's count of releases when it last had no chunk, or 0

  // Written under the trace buffer's lock.
  std::uint64_t serial;
  thread_state state;
  std::uint32_t name_size;
  thread_block* older;  // every block ever made
  thread_block* next;   // the blocks in use, or the free ones
  chunk* first;
  chunk* last;
  read_cursor consumed;
  char name[thread_name_limit];
  async_slot* first_slot;

  // The thread's own search for a free slot.
  async_slot* slot_cursor;
  std::uint32_t slot_count, slots_found;

  // For spans that do not end in turn: see open_stack.hpp.
  open_entry* fence;
  platform::shared_u64 moving_sites;  // other threads have ended this one's spans of these
  std::uint8_t has_strays;
  std::uint8_t tag;           // tells its spans from others of one tick; kept on reuse
  std::uint8_t is_inherited;  // from the parent of a fork, whose spans these are

  // Written under the trace buffer's lock.
  thread_block** link;                       // the pointer that leads to it among the blocks in use
  logged_chunk *first_logged, *last_logged;  // in a journal, those before `first`
};

/// A site's description follows this: its kind, 4 bytes of line, and then name, category and
/// schema, the first two ended by a null character. After that comes the source file's path.
struct site_entry {
  site_entry* older;
  site_entry* same_hash;
  std::uint32_t id, description_size, file_size, unused;
};

/// A site's description, taken apart.
struct site_view {
  site_kind kind;
  std::uint32_t line;  // 0 if it has no place in the source
  std::string_view name, category, schema, file;
};

/// In the description that a site holds, which has 4 bytes of size in front of all that.
inline constexpr std::size_t site_name_offset = 9;

/// A fact about the trace. Its key and its text follow.
struct fact_entry {
  fact_entry* next;
  std::uint64_t bits;
  std::uint32_t key_size, text_size, capacity;
  field_kind kind;
  std::uint8_t from_user;
};

/// The root of all that a trace needs besides its chunks.
struct trace_root {
  std::uint64_t origin_ticks;
  platform::shared_u64 ns_per_tick;  // a double's bits
  std::int64_t base_time_ns, rank;
  double clock_cost_ns, clock_resolution_ns;
  std::uint64_t pid;
  platform::shared_u64 dropped;  // of threads that have no block, less those in earlier files
  std::uint64_t overwritten;     // of threads that have no block
  // When the last file ended or the process forked, with `ticks_present`.
  platform::shared_u64 cut_ticks;
  site_entry* newest_site;
  fact_entry* facts;
  thread_block* newest_thread;
  std::uint64_t overwritten_until;  // no overwritten event is later than this tick
  std::uint64_t cleared_ticks;      // when events were last taken out, with `ticks_present`
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
