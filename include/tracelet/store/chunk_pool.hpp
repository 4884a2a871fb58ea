#pragma once

#include <tracelet/store/chunk_store.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

class chunk_pool final : public pool_rules {
 public:
  TRACELET_DETAIL_COLD std::span<std::byte> take(
      chunk_store& store, thread_block const& block) const noexcept override {
    if (!store.may_hold_chunk(block)) return {};
    std::span<std::byte> const memory = store.supply.take_free();
    thread_block* const victim = memory.empty() && store.plan().is_ring()
                                     ? store.storage_->choose_victim(store.threads(), store.state())
                                     : nullptr;
    if (victim == nullptr) return memory;
    std::uint64_t& until = store.entries.root().overwritten_until;
    auto const sealed_at = get_raw<std::uint64_t>(tail_of(*victim->first));
    if (until == 0 || is_later(sealed_at, until)) until = sealed_at;
    std::uint64_t const releases_before = store.releases();
    store.release_first(*victim);
    platform::store_relaxed(store.releases_, releases_before);  // the chunk is taken again at once
    if (victim->first == nullptr) store.remove(*victim);
    return store.supply.take_free();
  }

  TRACELET_DETAIL_COLD bool make_fit(thread_block& block, std::size_t size,
                                     std::size_t chunk_size) const noexcept override {
    while (next_chunk_size(block, size, true) > chunk_size) {
      if (size > chunk_size / 4) return false;
      thin_open(block);
    }
    return true;
  }

  TRACELET_DETAIL_LIGHT bool forget(thread_block& block, std::uint32_t mark,
                                    record const* target) const noexcept override {
    return target != nullptr ? forget_open(block, *target) : forget_scope(block, mark);
  }

 private:
  static bool is_later(std::uint64_t ticks, std::uint64_t than) noexcept {
    return static_cast<std::int64_t>((ticks - than) << 1U) > 0;
  }

  /// Takes a span off the stack, and frees the room for its end.
  TRACELET_DETAIL_COLD static void give_up_open(thread_block& block, std::size_t depth) noexcept {
    std::size_t const room = open_mark(block, depth) != 0 ? scope_end_size : span_end_size;
    block.budget += static_cast<std::ptrdiff_t>(room);
    remove_open(block, block.open + depth);
  }

  /// Takes the innermost scope with this mark off the stack, and gives up the scopes inside it,
  /// whose ends were skipped. False if it is not there.
  TRACELET_DETAIL_COLD static bool forget_scope(thread_block& block, std::uint32_t mark) noexcept {
    std::size_t depth = 0;
    while (!is_bottom(block.open[depth]) && open_mark(block, depth) != mark) ++depth;
    if (is_bottom(block.open[depth])) return false;
    remove_open(block, block.open + depth);
    while (depth-- > 0) {
      if (open_mark(block, depth) != 0) give_up_open(block, depth);
    }
    return true;
  }

  /// For a stack that fills a chunk, as when ends are skipped again and again. The outermost and
  /// the innermost spans are the likeliest to be real, so the half between them is given up.
  TRACELET_DETAIL_COLD static void thin_open(thread_block& block) noexcept {
    std::size_t const count = open_count(block);
    for (std::size_t left = count - count / 4 * 2; left != 0; --left)
      give_up_open(block, count / 4);
  }
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
