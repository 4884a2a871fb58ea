#pragma once

#include <cstring>
#include <tracelet/base/assert.hpp>
#include <tracelet/record/image/image_layout.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// The bytes of an image, and the writing of them. It starts as zeros, so it takes no flash. The
/// caller keeps other contexts out.
///
/// Whatever is added is written first, and then made part of the image by one store.
template <std::size_t Bytes, std::size_t NameBytes>
class TRACELET_DETAIL_SHARED image_ring {
  static constexpr std::size_t for_chunks =
      (Bytes - sizeof(image_header) - NameBytes) & ~std::size_t{7};

  // A refill gives up a chunk of history, and repeats the open spans. So: 4 chunks of up to 1 KiB,
  // then 16.
  static constexpr std::size_t chunk_size = (for_chunks < 4096         ? for_chunks / 4
                                             : for_chunks < 16 * 1024  ? 1024
                                             : for_chunks < 512 * 1024 ? for_chunks / 16
                                                                       : 32 * 1024) &
                                            ~std::size_t{7};
  static constexpr std::size_t chunks_offset =
      (Bytes & ~std::size_t{7}) - for_chunks / chunk_size * chunk_size;

 public:
  alignas(8) std::byte bytes[Bytes]{};

  image_header& header() noexcept { return *reinterpret_cast<image_header*>(bytes); }
  bool has_started() const noexcept { return chunk_ != nullptr; }

  TRACELET_DETAIL_NOINLINE void start(std::uint64_t origin_ticks,
                                      double ticks_per_second) noexcept {
    image_header& made = header();
    made.version = image_version;
    made.size = Bytes;
    made.chunks_offset = chunks_offset;
    made.chunk_size = chunk_size;
    made.names_end = sizeof(image_header);
    made.origin_ticks = origin_ticks;
    made.ticks_per_second = ticks_per_second;
    platform::keep_order();
    std::memcpy(made.magic, image_magic.data(), sizeof made.magic);
    chunk_ = bytes + chunks_end - chunk_size;
    open_ = bottom_of(chunk_);
    move_on();
  }

  // The names.

  /// Where an entry of `size` bytes goes, or null. `keep_entry` then adds it.
  std::byte* room_for_entry(std::size_t size) noexcept {
    if (size <= UINT16_MAX && header().names_end + 2 + size <= chunks_offset) {
      return put_raw(bytes + header().names_end, static_cast<std::uint16_t>(size));
    }
    if (header().unnamed != UINT32_MAX) ++header().unnamed;
    return nullptr;
  }
  void keep_entry(std::size_t size) noexcept {
    publish(header().names_end, header().names_end + 2 + size);
  }
  /// The same for a site. Returns its id.
  std::uint32_t keep_site(std::size_t size) noexcept {
    keep_entry(size);
    return ++sites_;
  }

  // The records.

  /// Readies `size` bytes at `position` for a record of the context and epoch in `owner`. False if
  /// it can never fit, or if it `stays_open` and too many do.
  TRACELET_DETAIL_INLINE bool make_room(record owner, std::size_t size, bool stays_open) noexcept {
    std::size_t const needed = size + open_overhead;
    if (stays_open && held_ + needed > open_limit) return false;
    bool const is_ready =
        owner.low == owner_.low && owner.head == owner_.head && needed <= free_bytes();
    return is_ready || make_ready(owner.low, owner.head, needed);
  }

  TRACELET_DETAIL_INLINE std::byte* position() noexcept { return chunk_ + head_of(chunk_).used; }
  TRACELET_DETAIL_INLINE void advance(std::size_t size) noexcept {
    publish(head_of(chunk_).used, head_of(chunk_).used + size);
  }
  /// The high half of the clock at the last claim.
  std::uint32_t epoch() const noexcept { return owner_.low; }
  TRACELET_DETAIL_INLINE void count_event() noexcept { ++events_; }

  /// Notes that a span's begin lies at `at`.
  TRACELET_DETAIL_INLINE void add_open(std::byte const* at, std::size_t size) noexcept {
    *--open_ = {owner_, static_cast<std::uint16_t>(at - chunk_), static_cast<std::uint16_t>(size)};
    held_ += size + open_overhead;
  }

  /// Forgets a context's span that began with `target`, or else its innermost scope with this hash.
  /// The ends of the scopes inside that were skipped, so they go too.
  TRACELET_DETAIL_INLINE void remove_open(std::uint32_t context, record const* target,
                                          std::uint32_t scope_hash) noexcept {
    if (target != nullptr || open_ == bottom_of(chunk_) || open_->owner.head != context ||
        scope_hash_in(begin_of(*open_)) != scope_hash) {
      return remove_among_open(context, target, scope_hash);
    }
    held_ -= open_++->size + open_overhead;
  }

 private:
  /// These grow down from the end of the present chunk, so the innermost comes first.
  struct open_span {
    record owner;
    std::uint16_t offset, size;
  };

  static constexpr std::size_t chunks_end = Bytes & ~std::size_t{7};
  static constexpr std::size_t capacity = chunk_size - sizeof(image_chunk) - sizeof(std::uint32_t);
  static constexpr std::size_t open_overhead = sizeof(record) + sizeof(open_span);
  /// The rest is for new records, so an end always fits.
  static constexpr std::size_t open_limit = capacity - capacity / 4;
  static_assert(capacity - open_limit >= 2 * sizeof(record) + open_overhead);

  TRACELET_DETAIL_INLINE static image_chunk& head_of(std::byte* chunk) noexcept {
    return *reinterpret_cast<image_chunk*>(chunk);
  }
  TRACELET_DETAIL_INLINE static std::uint32_t& tail_of(std::byte* chunk) noexcept {
    return *reinterpret_cast<std::uint32_t*>(chunk + chunk_size - sizeof(std::uint32_t));
  }
  TRACELET_DETAIL_INLINE static open_span* bottom_of(std::byte* chunk) noexcept {
    return reinterpret_cast<open_span*>(&tail_of(chunk));
  }

  TRACELET_DETAIL_INLINE record begin_of(open_span const& span) const noexcept {
    auto const* const halves = reinterpret_cast<std::uint32_t const*>(chunk_ + span.offset);
    return {halves[0], halves[1]};
  }

  TRACELET_DETAIL_INLINE static void publish(std::uint32_t& word, std::size_t value) noexcept {
    platform::keep_order();
    platform::store_relaxed(word, static_cast<std::uint32_t>(value));
    platform::keep_order();
  }

  TRACELET_DETAIL_INLINE std::size_t free_bytes() noexcept {
    return static_cast<std::size_t>(reinterpret_cast<std::byte*>(open_) - position());
  }

  TRACELET_DETAIL_NOINLINE bool make_ready(std::uint32_t epoch, std::uint32_t context,
                                           std::size_t needed) noexcept {
    if (held_ + needed > capacity) return false;
    if (needed > free_bytes()) move_on();
    put_record(position(), owner_ = {epoch, context});
    advance(sizeof(record));
    return true;
  }

  TRACELET_DETAIL_NOINLINE void remove_among_open(std::uint32_t context, record const* target,
                                                  std::uint32_t scope_hash) noexcept {
    open_span* found = open_;
    for (;; ++found) {
      if (found == bottom_of(chunk_)) return;
      if (found->owner.head != context) continue;
      if (target != nullptr ? begin_of(*found) == *target
                            : scope_hash_in(begin_of(*found)) == scope_hash)
        break;
    }
    open_span* kept = found + 1;
    for (open_span* span = kept; span-- != open_;) {
      if (span == found ||
          (scope_hash != 0 && span->owner.head == context && scope_hash_in(begin_of(*span)) != 0)) {
        held_ -= span->size + open_overhead;
      } else {
        *--kept = *span;
      }
    }
    open_ = kept;
  }

  /// Overwrites the oldest chunk. It starts with the begins of all open spans, so it can be read
  /// alone.
  TRACELET_DETAIL_NOINLINE void move_on() noexcept {
    std::byte* const old = chunk_;
    chunk_ = old + chunk_size != bytes + chunks_end ? old + chunk_size : bytes + chunks_offset;
    image_chunk& fresh = head_of(chunk_);
    publish(fresh.sequence, 0);
    publish(tail_of(chunk_), 0);

    open_span const* const innermost = open_;
    std::byte* at = chunk_ + sizeof(image_chunk);
    open_ = bottom_of(chunk_);
    owner_.head = 0;
    fresh.events_before = events_;
    for (open_span const* span = bottom_of(old); span-- != innermost; at += span->size) {
      if (span->owner != owner_) at = put_record(at, owner_ = span->owner);
      std::memcpy(at, old + span->offset, span->size);
      *--open_ = {owner_, static_cast<std::uint16_t>(at - chunk_), span->size};
      --fresh.events_before;
    }
    owner_.head = 0;  // a reader may skip what is carried
    fresh.used = fresh.carried = static_cast<std::uint32_t>(at - chunk_);
    fresh.previous_used = head_of(old).used;
    TRACELET_DETAIL_ASSERT(at <= reinterpret_cast<std::byte*>(open_));
    publish(tail_of(chunk_), sequence_after(head_of(old).sequence));
    publish(fresh.sequence, tail_of(chunk_));
  }

  std::uint64_t events_ = 0;
  std::byte* chunk_ = nullptr;
  open_span* open_ = nullptr;
  record owner_{};        // of the last record
  std::size_t held_ = 0;  // the most that the open spans take of a fresh chunk
  std::uint32_t sites_ = 0;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
