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

 private:
  static bool is_later(std::uint64_t ticks, std::uint64_t than) noexcept {
    return static_cast<std::int64_t>((ticks - than) << 1U) > 0;
  }
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
