#pragma once

#include <tracelet/platform/contexts/contexts.hpp>
#include <tracelet/record/image/image_ring.hpp>
#include <tracelet/record/put_event.hpp>
#include <tracelet/record/trace_state.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// Takes the place of the key of a tracer whose storage is an image.
template <class Key>
struct TRACELET_DETAIL_SHARED image_key {};

template <class Key, std::size_t Bytes, std::size_t NameBytes>
struct TRACELET_DETAIL_SHARED image_state {
  static inline constinit image_ring<Bytes, NameBytes> ring{};
  static inline constinit platform::contexts<Key> contexts{};
  static inline constinit std::uint64_t last_ticks = 0;     // for a counter that wraps
  static inline constinit std::uint32_t wraps_at_tick = 0;  // for `clock::systick`
};

/// Appends the recorder's events for `storage::image`. A claim keeps all other contexts out until
/// its event is written. An open span holds its context in place of a block.
template <class Policies>
struct image_appender
    : image_state<typename Policies::key, Policies::plan.image_size, Policies::plan.image_names> {
  using state = typename image_appender::image_state;
  using state::contexts;
  using state::ring;

  static constexpr bool keeps_room_for_ends = false;

  template <site_kind Kind, class Site>
  TRACELET_DETAIL_INLINE static claimed claim(Site /*site*/, std::size_t size) noexcept {
    return claim(Site::words.head, Site::description.text, Site::scope_hash, size,
                 begins_span(Kind));
  }

  TRACELET_DETAIL_INLINE static claimed claim_timeless(auto site, claimed /*span*/,
                                                       std::size_t size) noexcept {
    return claim<site_kind::note>(site, size);
  }

  template <site_kind Kind, value... Values>
  TRACELET_DETAIL_INLINE static void write(claimed space, std::size_t size, record const* target,
                                           Values const&... values) noexcept {
    put_event(assume_aligned(ring.position()), size, target, space.start, values...);

    if constexpr (begins_span(Kind)) {
      if (target != nullptr) ring.remove_open(context_of(space.block), target, 0);
      publish_begin(target != nullptr ? sizeof(record) : 0, size);
    } else {
      publish_other((target != nullptr ? sizeof(record) : 0) + size, is_counted(Kind));
    }
  }

  TRACELET_DETAIL_INLINE static void end_scope(thread_block* block, record begin) noexcept {
    end(context_of(block), nullptr, scope_hash_in(begin));
  }
  TRACELET_DETAIL_INLINE static void end(thread_block* block, record begin) noexcept {
    end(context_of(block), &begin, 0);
  }

  static bool is_own(thread_block* block) noexcept { return context_of(block) == context(); }
  static bool can_continue(claimed span) noexcept { return is_own(span.block); }
  static bool can_annotate(claimed span) noexcept { return is_own(span.block); }
  static constexpr record target_for(claimed span) noexcept { return span.start; }

  // For `trace_access`.

  static std::uint32_t context() noexcept { return context_head | contexts.present(); }

  /// Keeps other contexts out, until `contexts.leave()`. False if it cannot.
  TRACELET_DETAIL_INLINE static bool enter() noexcept {
    // The core's own counters answer unprivileged code with a fault.
    if constexpr (requires { requires clock::needs_privilege; }) {
      if (!contexts.is_privileged()) return false;
    }
    if (!contexts.enter()) return false;
    if (!ring.has_started()) [[unlikely]] {
      start();
    }
    return true;
  }

  TRACELET_DETAIL_NOINLINE static void count_drop() noexcept {
    std::uint32_t& dropped = ring.header().dropped;
    if (platform::load_relaxed(dropped) < UINT32_MAX / 2) contexts.raise(dropped);
  }

  /// Only after `enter`.
  static std::uint64_t now() noexcept {
    if constexpr (requires { requires clock::counter_bits < 64; }) {
      constexpr std::uint64_t mask = ~std::uint64_t{0} >> (64 - clock::counter_bits);
      return state::last_ticks += (clock::now() - state::last_ticks) & mask;
    } else {
      return clock::now();
    }
  }

  /// `now`, for a call that comes once in each run of a periodic handler.
  static std::uint64_t keep_time() noexcept {
    if constexpr (requires { clock::count_tick(state::wraps_at_tick); }) {
      if (contexts.present() == platform::systick_context) clock::count_tick(state::wraps_at_tick);
    }
    return now();
  }

  TRACELET_DETAIL_INLINE static void publish(std::size_t size) noexcept {
    ring.advance(size);
    contexts.leave();
  }

 private:
  using clock = typename Policies::clock;

  /// A Cortex-M0 would otherwise store each value byte by byte.
  TRACELET_DETAIL_INLINE static std::byte* assume_aligned(std::byte* at) noexcept {
    return static_cast<std::byte*>(TRACELET_DETAIL_ALIGNED(at, sizeof(record)));
  }

  static std::uint32_t context_of(thread_block* block) noexcept {
    return static_cast<std::uint32_t>(reinterpret_cast<std::uintptr_t>(block));
  }

  static double ticks_per_second() noexcept {
    if constexpr (requires { clock::ticks_per_second; }) {
      return static_cast<double>(clock::ticks_per_second);
    } else {
      // An image is whole from its start, so the rate cannot wait for its end.
      std::uint64_t const first_ns = platform::steady_ns();
      std::uint64_t const first = now();
      while (platform::steady_ns() - first_ns < 2'000'000) now();
      auto const ticks = static_cast<double>(now() - first);
      return ticks * 1e9 / static_cast<double>(platform::steady_ns() - first_ns);
    }
  }

  TRACELET_DETAIL_NOINLINE static void start() noexcept {
    if constexpr (requires { clock::start(); }) clock::start();
    double const rate = ticks_per_second();
    ring.start(now(), rate);
  }

  /// 0 if there is no room.
  TRACELET_DETAIL_NOINLINE static std::uint32_t add_site(char const* description,
                                                         std::uint32_t scope_hash) noexcept {
    auto const size = get_raw<std::uint32_t>(description);
    std::byte* const entry = ring.room_for_entry(size);
    if (entry == nullptr) return 0;
    std::memcpy(entry, description + sizeof size, size);
    return head_of(ring.keep_site(size), scope_hash);
  }

  TRACELET_DETAIL_NOINLINE static claimed claim(std::uint32_t& head, char const* description,
                                                std::uint32_t scope_hash, std::size_t size,
                                                bool stays_open) noexcept {
    if (enter()) {
      if (head == 0) head = add_site(description, scope_hash);
      platform::split_ticks const ticks = platform::split(now());
      record const owner{ticks.high, context()};
      if (head != 0 && ring.make_room(owner, size, stays_open))
        return {as_block(owner.head), {ticks.low, head}};
      contexts.leave();
    }
    count_drop();
    return {};
  }

  TRACELET_DETAIL_NOINLINE static void publish_other(std::size_t size, bool is_event) noexcept {
    if (is_event) ring.count_event();
    publish(size);
  }

  TRACELET_DETAIL_NOINLINE static void publish_begin(std::size_t skipped,
                                                     std::size_t size) noexcept {
    ring.count_event();
    ring.add_open(ring.position() + skipped, size);
    publish(skipped + size);
  }

  TRACELET_DETAIL_NOINLINE static void end(std::uint32_t context, record const* target,
                                           std::uint32_t scope_hash) noexcept {
    if (!enter()) return count_drop();
    platform::split_ticks const ticks = platform::split(now());
    std::size_t const size = (target != nullptr ? 2 : 1) * sizeof(record);
    ring.make_room({ticks.high, context}, size, false);
    ring.remove_open(context, target, scope_hash);
    put_event(ring.position(), sizeof(record), target, {ticks.low, ticks.high ^ scope_hash});
    publish(size);
  }
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
