#pragma once

#include <cstddef>
#include <tracelet/base/assert.hpp>
#include <tracelet/platform/atomic.hpp>
#include <tracelet/platform/time.hpp>
#include <tracelet/record/layout.hpp>
#include <tracelet/record/open_stack.hpp>
#include <tracelet/record/put_event.hpp>
#include <tracelet/record/trace_state.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

template <class Clock>
TRACELET_DETAIL_INLINE platform::split_ticks read_split() noexcept {
  if constexpr (requires { Clock::split_now(); }) {
    return Clock::split_now();
  } else {
    return platform::split(Clock::now());
  }
}

/// Writes an end into the room that its begin set aside.
TRACELET_DETAIL_INLINE void append_end(thread_block& block, record end,
                                       record const* begin) noexcept {
  std::byte* at = block.position;
  if (begin != nullptr) at = put_record(at, target_of(*begin));
  TRACELET_DETAIL_ASSERT(at + sizeof(record) <= block.last->bytes() + block.last->size);
  put_record(at, end);
  platform::advance_release(block.position, (begin != nullptr ? 2 : 1) * sizeof(record));
}

/// Appends the recorder's events for all storages but an image: to the thread's own chunk, with no
/// lock.
template <class Policies>
struct chunk_appender {
  using trace = trace_access<typename Policies::key>;
  using clock = typename Policies::clock;
  static constexpr bool keeps_room_for_ends = true;

  /// The commonest site: a scope without arguments, under the plain run-time filter. Nothing has to
  /// be evaluated between the verdict and the record, so one call serves both, and the site's
  /// code is shorter.
  template <class Site>
  TRACELET_DETAIL_INLINE static claimed judge_and_begin() noexcept {
    if (place_gate(trace::gate(), Site::words.verdict) == platform::order::less) return {};
    claimed const space = begin_bare<typename Site::file>(Site::words, Site::description.text);
    TRACELET_DETAIL_ASSUME(space.block != nullptr);
    return space;
  }

  // A call costs less time than the clock hides, and a site needs its end on every way out.
  TRACELET_DETAIL_NOINLINE static void end_scope(thread_block* block, record begin) noexcept {
    if (!ends_in_turn(block, begin)) [[unlikely]] {
      return end_slowly(block, begin);
    }
    platform::split_ticks const now = read_split<clock>();
    ++block->open;
    append_end(*block, {now.low, now.high ^ scope_hash_in(begin)}, nullptr);
  }
  TRACELET_DETAIL_NOINLINE static void end(thread_block* block, record begin) noexcept {
    if (!ends_in_turn(block, begin)) [[unlikely]] {
      return end_slowly(block, begin);
    }
    platform::split_ticks const now = read_split<clock>();
    ++block->open;
    append_end(*block, {now.low, now.high}, &begin);
  }

  TRACELET_DETAIL_INLINE static bool is_own(thread_block* block) noexcept {
    return block == trace::block() || is_own_slowly(block);
  }
  /// Whether the next phase can take the open span's place.
  TRACELET_DETAIL_INLINE static bool can_continue(claimed span) noexcept {
    return is_own(span.block) && is_innermost(*span.block, span.start);
  }
  TRACELET_DETAIL_INLINE static bool can_annotate(claimed span) noexcept {
    return span.block->is_inherited == 0;
  }
  /// What names the open span in a note of this thread.
  TRACELET_DETAIL_INLINE static record target_for(claimed span) noexcept {
    return is_own(span.block) ? span.start : foreign_target_of(span.start, span.block->tag);
  }

  template <site_kind Kind, class Site>
  TRACELET_DETAIL_INLINE static claimed claim(Site /*site*/, std::size_t size) noexcept {
    // Acquire, so that whoever sees this event also sees its site's description.
    std::uint32_t const head = platform::load_acquire(Site::words.head);
    claimed space{};
    if (TRACELET_DETAIL_LIKELY(head != 0) && claim_quickly(head, size, space)) return space;
    return claim_slowly<typename Site::file>(Site::words, Site::description.text, size);
  }

  template <site_kind Kind>
  TRACELET_DETAIL_INLINE static claimed claim(std::uint32_t head, std::size_t size) noexcept {
    claimed space{};
    return claim_quickly(head, size, space) ? space : claim_slowly(head, size);
  }

  /// For a note whose time means nothing. Right behind its span's begin, it shares that one's
  /// reading of the clock. Elsewhere it cannot, since a thread's times must not go back.
  template <class Site>
  TRACELET_DETAIL_INLINE static claimed claim_timeless(Site site, claimed span,
                                                       std::size_t size) noexcept {
    std::uint32_t const head = platform::load_acquire(Site::words.head);
    thread_block& block = *span.block;
    if (head == 0 || !ends_in_turn(&block, span.start) || block.epoch != block.open->epoch ||
        block.position != begin_of(*block.open, block) + block.open->size * sizeof(record) ||
        block.budget < static_cast<std::ptrdiff_t>(size))
      return claim<site_kind::note>(site, size);
    block.budget -= static_cast<std::ptrdiff_t>(size);
    return {&block, {span.start.low, head}};
  }

  template <site_kind Kind, value... Values>
  TRACELET_DETAIL_INLINE static void write(claimed space, std::size_t size, record const* target,
                                           Values const&... values) noexcept {
    thread_block& block = *space.block;
    put_event(block.position, size, target, space.start, values...);
    if constexpr (begins_span(Kind)) {
      target != nullptr ? publish_phase(block, size, *target) : publish_begin(block, size);
    } else {
      if (target != nullptr && is_foreign(*target)) platform::store_relaxed(block.has_strays, 1);
      publish<is_counted(Kind)>(block, (target != nullptr ? sizeof(record) : 0) + size);
    }
  }

 private:
  static constexpr std::size_t bare_size = sizeof(record) + scope_end_size;

  /// The block of a scope that the slow call refused. It is not null, so that the site need not
  /// test it.
  TRACELET_DETAIL_INLINE static thread_block* not_begun() noexcept {
    return as_block(alignof(thread_block));
  }

  template <bool IsCounted>
  TRACELET_DETAIL_INLINE static void publish(thread_block& block, std::size_t size) noexcept {
    TRACELET_DETAIL_ASSERT(block.budget >= 0 && block.position + size + block.budget <=
                                                    reinterpret_cast<std::byte*>(block.open));
    if constexpr (Policies::plan.overwrites() && IsCounted) platform::count_one(block.events);
    // Release, because a snapshot reads the record as soon as it sees the new position.
    platform::advance_release(block.position, size);
  }

  // These two would double a site's code.
  TRACELET_DETAIL_NOINLINE static void publish_begin(thread_block& block,
                                                     std::size_t size) noexcept {
    push_open(block, block.position, size);
    publish<true>(block, size);
  }
  TRACELET_DETAIL_NOINLINE static void publish_phase(thread_block& block, std::size_t size,
                                                     record last) noexcept {
    if (is_innermost(block, last)) {  // the claim may have given it up
      ++block.open;
      block.budget += std::ptrdiff_t{span_end_size};
    }
    push_open(block, block.position + sizeof(record), size);
    publish<true>(block, sizeof(record) + size);
  }

  // The first comparison keeps a span that has moved out of its first thread's block, where it
  // would race.
  TRACELET_DETAIL_INLINE static bool ends_in_turn(thread_block* block, record begin) noexcept {
    return block == trace::block() && is_innermost(*block, begin);
  }

  TRACELET_DETAIL_INLINE static bool claim_quickly(std::uint32_t head, std::size_t size,
                                                   claimed& space) noexcept {
    thread_block* const block = trace::block();
    TRACELET_DETAIL_ASSUME(block != nullptr);
    platform::split_ticks const now = read_split<clock>();
    space = {block, {now.low, head}};
    return TRACELET_DETAIL_LIKELY(now.high == block->epoch) &&
           TRACELET_DETAIL_LIKELY((block->budget -= static_cast<std::ptrdiff_t>(size)) >= 0);
  }

  // One for each source file, which keeps a site's cold part short. These are not marked cold:
  // GCC 12 would then take the code that they rejoin for cold too.
  template <class File>
  TRACELET_DETAIL_NOINLINE static claimed claim_slowly(site_words& words, char const* description,
                                                       std::size_t size) noexcept {
    if (trace::is_busy()) return {};
    return trace::engine().claim({&words, description, File::value.text}, size);
  }
  template <class File>
  TRACELET_DETAIL_NOINLINE static claimed begin_bare(site_words& words,
                                                     char const* description) noexcept {
    claimed space{};
    if (place_gate(trace::gate(), words.verdict) != platform::order::equal ||
        !claim_quickly(platform::load_relaxed(words.head), bare_size, space)) [[unlikely]] {
      return judge_and_begin_slowly<File>(words, description);
    }
    put_raw(space.block->position, space.start);
    push_open(*space.block, space.block->position, sizeof(record));
    publish<true>(*space.block, sizeof(record));
    return space;
  }
  template <class File>
  TRACELET_DETAIL_NOINLINE static claimed judge_and_begin_slowly(site_words& words,
                                                                 char const* description) noexcept {
    if (trace::is_busy()) return {not_begun(), {}};
    claimed const space =
        trace::engine().judge_and_claim({&words, description, File::value.text}, bare_size);
    if (space.block == nullptr) return {not_begun(), {}};
    write<site_kind::scope>(space, sizeof(record), nullptr);
    return space;
  }
  TRACELET_DETAIL_NOINLINE static claimed claim_slowly(std::uint32_t head,
                                                       std::size_t size) noexcept {
    site_words words{head, 0};
    return trace::is_busy() ? claimed{} : trace::engine().claim({&words, nullptr, nullptr}, size);
  }
  TRACELET_DETAIL_NOINLINE static void end_slowly(thread_block* block, record begin) noexcept {
    if (block != not_begun()) trace::engine().end_slowly(*block, begin);
  }
  TRACELET_DETAIL_NOINLINE static bool is_own_slowly(thread_block* block) noexcept {
    return trace::engine().is_own(block);
  }
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
