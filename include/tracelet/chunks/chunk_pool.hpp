#pragma once

#include <tracelet/chunks/chunk_manager.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

class chunk_pool final : public pool_rules {
 public:
  TRACELET_DETAIL_COLD std::span<std::byte> take(
      chunk_manager& chunks, thread_block const& block) const noexcept override {
    if (!chunks.may_hold_chunk(block)) return {};
    std::span<std::byte> const memory = chunks.supply.take_free();
    thread_block* const victim =
        memory.empty() && chunks.plan().is_ring()
            ? chunks.storage_->choose_victim(chunks.threads(), chunks.state())
            : nullptr;
    if (victim == nullptr) return memory;
    std::uint64_t& until = chunks.entries.root().overwritten_until;
    auto const sealed_at = get_raw<std::uint64_t>(tail_of(*victim->first));
    if (until == 0 || is_later(sealed_at, until)) until = sealed_at;
    std::uint64_t const releases_before = chunks.releases();
    chunks.release_first(*victim);
    platform::store_relaxed(chunks.releases_, releases_before);  // the chunk is taken again at once
    if (victim->first == nullptr) chunks.remove(*victim);
    return chunks.supply.take_free();
  }

 private:
  static bool is_later(std::uint64_t ticks, std::uint64_t than) noexcept {
    return static_cast<std::int64_t>((ticks - than) << 1U) > 0;
  }
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
