#pragma once

#include <tracelet/chunks/chunk_list.hpp>

// What the engine does to a thread's stack of open spans: see record/open_stack.hpp.

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

inline constexpr std::uint64_t all_sites = ~std::uint64_t{0};

/// Takes spans off the stack, and frees the room for their ends: those from depth `inner` up to
/// `outer` that are of these `sites`, and perhaps only the scopes.
TRACELET_DETAIL_COLD inline void give_up_open(thread_block& block, std::size_t inner,
                                              std::size_t outer, std::uint64_t sites,
                                              bool only_scopes = false) noexcept {
  open_entry* top = block.open + outer;
  for (std::size_t depth = outer; depth-- > 0;) {
    auto const begin = get_raw<record>(begin_of(block.open[depth], block));
    bool const is_scope = scope_hash_in(begin) != 0;
    if (depth >= inner && (sites & site_bit(begin)) != 0 && (is_scope || !only_scopes)) {
      block.budget += static_cast<std::ptrdiff_t>(is_scope ? scope_end_size : span_end_size);
    } else {
      *--top = block.open[depth];
    }
  }
  if (top != block.open) block.fence = block.open = top;
}

/// Takes the span off the stack. The scopes inside a scope go with it, since a `longjmp` may have
/// skipped their ends. False if it is not there.
TRACELET_DETAIL_COLD inline bool forget_open(thread_block& block, record begin) noexcept {
  std::size_t const count = open_count(block);
  auto const is_at = [&](std::size_t at) {
    return get_raw<record>(begin_of(block.open[at], block)) == begin;
  };
  // Of many that are open side by side, the oldest is the likeliest to end.
  std::size_t depth = count > 16 && !is_at(0) && is_at(count - 1) ? count - 1 : 0;
  while (depth < count && !is_at(depth)) ++depth;
  if (depth != 0 || count == 0) platform::store_relaxed(block.has_strays, 1);
  if (depth == count) return false;

  bool const is_scope = scope_hash_in(begin) != 0;
  block.budget += static_cast<std::ptrdiff_t>(is_scope ? scope_end_size : span_end_size);
  std::memmove(block.open + 1, block.open, depth * sizeof(open_entry));
  ++block.open;
  if (depth != 0 || block.fence < block.open) block.fence = block.open;
  if (is_scope) give_up_open(block, 0, depth, all_sites, true);
  return true;
}

/// For a thread that ends a span of `origin`, whose stack it must not touch.
inline void note_moved(thread_block& origin, record begin) noexcept {
  std::uint64_t seen = platform::load_relaxed(origin.moving_sites);
  while ((seen & site_bit(begin)) == 0 &&
         !platform::compare_exchange(origin.moving_sites, seen, seen | site_bit(begin))) {
  }
}

/// Whether a fresh chunk can hold the thread's open spans and `size` bytes. It may give up some of
/// those spans, which can still end, but are no longer carried along.
TRACELET_DETAIL_COLD inline bool make_fit(thread_block& block, std::size_t size,
                                          std::size_t chunk_size) noexcept {
  // Each refill carries them, and a stray's end searches them.
  constexpr std::size_t many = 32, too_many = 2048;
  auto const is_crowded = [&](std::size_t most) {
    return open_count(block) > most || next_chunk_size(block, size) > chunk_size;
  };
  // Any of these may have ended on another thread.
  if (is_crowded(many))
    give_up_open(block, 0, open_count(block), platform::load_relaxed(block.moving_sites));
  while (is_crowded(too_many)) {
    if (size > chunk_size / 4 && open_count(block) <= too_many) return false;
    // As when ends are skipped again and again. The outermost and the innermost spans are the
    // likeliest to be real.
    std::size_t const count = open_count(block);
    give_up_open(block, count / 4, count - count / 4, all_sites);
  }
  return true;
}

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
