#pragma once

#include <cstdint>
#include <tracelet/base/compiler.hpp>
#include <tracelet/platform/atomic.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// When recording went on and off, so that a span which is delivered late is judged by when it ran.
/// One thread at a time changes it, and any may ask.
class switch_history {
 public:
  enum class state { off, on, forgotten };

  bool is_on() const noexcept { return count_ % 2 != 0; }
  bool was_ever_on() const noexcept { return platform::load_relaxed(count_) != 0; }

  /// With `ticks` of 0 the new state has always held.
  TRACELET_DETAIL_INLINE void flip(std::uint64_t ticks) noexcept {
    platform::store_release(flips_[count_ % size], ticks);
    platform::store_release(count_, count_ + 1);
  }

  /// What ran before now has no file to go to any more.
  TRACELET_DETAIL_INLINE void cut(std::uint64_t ticks) noexcept {
    platform::store_relaxed(cut_, ticks);
  }

  /// The state at a moment, for which `is_before(ticks)` says whether it lies before those.
  state at(auto const& is_before) const noexcept {
    std::uint32_t const count = platform::load_acquire(count_);
    std::uint32_t left = count;
    for (; left != 0; --left) {
      std::uint64_t const ticks = platform::load_acquire(flips_[(left - 1) % size]);
      // One place is spare, for the flip that is being written.
      if (platform::load_relaxed(count_) - left >= size - 1) return state::forgotten;
      if (ticks == 0 || !is_before(ticks)) break;
    }
    if (left % 2 == 0) return state::off;
    std::uint64_t const cut = platform::load_relaxed(cut_);
    return cut != 0 && is_before(cut) ? state::forgotten : state::on;
  }

 private:
  static constexpr std::uint32_t size = 64;

  platform::shared_u64 flips_[size]{}, cut_ = 0;
  std::uint32_t count_ = 0;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
