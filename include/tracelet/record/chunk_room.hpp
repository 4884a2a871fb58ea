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

/// What a begin sets aside, so that its end cannot fail. A span with a name may end before those
/// inside it, so its end says which span it means.
inline constexpr std::size_t scope_end_size = sizeof(record);
inline constexpr std::size_t span_end_size = 2 * sizeof(record);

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

/// Where the recorder writes, for all storages but an image: in the thread's own chunk, with no
/// lock.
template <class Policies>
struct chunk_room {
  using trace = trace_access<typename Policies::key>;
  using clock = typename Policies::clock;
  static constexpr bool keeps_room_for_ends = true;
  static constexpr bool in_pool = Policies::plan.is_pool();

  /// The commonest site: a scope without arguments, under the plain run-time filter. Nothing has to
  /// be evaluated between the verdict and the record, so one check and one slow call serve both,
  /// and the site's code is shorter.
  template <class Site>
  TRACELET_DETAIL_INLINE static thread_block* judge_and_begin() noexcept {
    platform::order const gate = place_gate(trace::gate(), Site::words.verdict);
    if (gate == platform::order::less) return nullptr;
    if (claimed room{}; TRACELET_DETAIL_LIKELY(gate == platform::order::equal) &&
                        claim_quickly(platform::load_relaxed(Site::words.head), bare_size, room)) {
      write<site_kind::scope>(room, sizeof(record), Site::mark, nullptr);
      return room.block;
    }
    thread_block* const block =
        judge_and_begin_slowly<typename Site::file>(Site::words, Site::description.text);
    TRACELET_DETAIL_ASSUME(block != nullptr);
    return block;
  }

  // The comparison also keeps a scope that wrongly moved to another thread out of the first one's
  // block, where it would race.
  // A call costs less time than the clock hides, and a site needs its end on every way out.
  TRACELET_DETAIL_NOINLINE static void end(thread_block* block, std::uint32_t mark) noexcept {
    if (block != trace::block()) [[unlikely]] {
      return end_slowly(block, mark);
    }
    platform::split_ticks const now = read_split<clock>();
    record const end{now.low, now.high ^ mark};
    if constexpr (in_pool) {
      if (block->open->marked_epoch != end.head) [[unlikely]] {
        return end_slowly(block, mark);
      }
      ++block->open;
    }
    append_end(*block, end, nullptr);
  }
  TRACELET_DETAIL_NOINLINE static void end(thread_block* block, record begin) noexcept {
    platform::split_ticks const now = read_split<clock>();
    if (block != trace::block() || (in_pool && !forget_open(*block, begin))) [[unlikely]] {
      return end_slowly(block, begin);
    }
    append_end(*block, {now.low, now.high}, &begin);
  }

  TRACELET_DETAIL_NOINLINE static bool is_own(thread_block* block) noexcept {
    return trace::engine().is_own(block);
  }

  template <site_kind Kind, class Site>
  TRACELET_DETAIL_INLINE static claimed claim(Site /*site*/, std::size_t size) noexcept {
    // Acquire, so that whoever sees this event also sees its site's description.
    std::uint32_t const head = platform::load_acquire(Site::words.head);
    claimed room{};
    if (TRACELET_DETAIL_LIKELY(head != 0) && claim_quickly(head, size, room)) return room;
    return claim_slowly<typename Site::file>(Site::words, Site::description.text, size);
  }

  template <site_kind Kind>
  TRACELET_DETAIL_INLINE static claimed claim(std::uint32_t head, std::size_t size) noexcept {
    claimed room{};
    return claim_quickly(head, size, room) ? room : claim_slowly(head, size);
  }

  template <site_kind Kind, value... Values>
  TRACELET_DETAIL_INLINE static void write(claimed room, std::size_t size, std::uint32_t mark,
                                           record const* target, Values const&... values) noexcept {
    thread_block& block = *room.block;
    std::size_t const skipped = target != nullptr ? sizeof(record) : 0;
    std::byte* const start = block.position + skipped;
    if constexpr (in_pool && begins_span(Kind)) {
      if (target != nullptr && forget_open(block, *target))
        block.budget += std::ptrdiff_t{span_end_size};
      *--block.open = {static_cast<std::uint16_t>(reinterpret_cast<std::uintptr_t>(start)),
                       static_cast<std::uint16_t>(size), block.epoch ^ mark};
    }
    if constexpr (in_pool && is_counted(Kind)) {
      platform::store_relaxed(block.events, block.events + 1);
    }
    put_event(start - skipped, size, target, room.start, values...);
    TRACELET_DETAIL_ASSERT(block.budget >= 0 &&
                           start + size + block.budget <= block.last->bytes() + block.last->size);
    TRACELET_DETAIL_ASSERT(!in_pool || start + size <= reinterpret_cast<std::byte*>(block.open));
    // Release, because a snapshot reads the record as soon as it sees the new position.
    platform::advance_release(block.position, skipped + size);
  }

 private:
  static constexpr std::size_t bare_size = sizeof(record) + scope_end_size;

  /// The block of a scope that the slow call refused. It is not null, so that the site need not
  /// test it.
  TRACELET_DETAIL_INLINE static thread_block* not_begun() noexcept {
    return as_block(alignof(thread_block));
  }

  TRACELET_DETAIL_INLINE static bool claim_quickly(std::uint32_t head, std::size_t size,
                                                   claimed& room) noexcept {
    thread_block* const block = trace::block();
    TRACELET_DETAIL_ASSUME(block != nullptr);
    platform::split_ticks const now = read_split<clock>();
    room = {block, {now.low, head}};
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
  TRACELET_DETAIL_NOINLINE static thread_block* judge_and_begin_slowly(
      site_words& words, char const* description) noexcept {
    if (trace::is_busy()) return not_begun();
    claimed const room =
        trace::engine().judge_and_claim({&words, description, File::value.text}, bare_size);
    if (room.block == nullptr) return not_begun();
    write<site_kind::scope>(room, sizeof(record), mark_in(room.start), nullptr);
    return room.block;
  }
  TRACELET_DETAIL_NOINLINE static claimed claim_slowly(std::uint32_t head,
                                                       std::size_t size) noexcept {
    site_words words{head, 0};
    return trace::is_busy() ? claimed{} : trace::engine().claim({&words, nullptr, nullptr}, size);
  }
  TRACELET_DETAIL_NOINLINE static void end_slowly(thread_block* block,
                                                  std::uint32_t mark) noexcept {
    if (block != not_begun()) trace::engine().end_slowly(block, mark, nullptr);
  }
  TRACELET_DETAIL_NOINLINE static void end_slowly(thread_block* block, record begin) noexcept {
    trace::engine().end_slowly(block, 0, &begin);
  }
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
