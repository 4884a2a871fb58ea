#pragma once

#include <cstdint>
#include <tracelet/record/layout.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// The spans that a thread has begun from C. A C handle can be copied and ended twice, but a record
/// has room for one end. So a handle holds a token, which is valid while this table holds it too.
class open_c_spans {
 public:
  static constexpr std::uint32_t limit = 512;

  bool is_full() const noexcept { return first_free_ == limit; }

  /// For a begin that finds the table full. If that goes on, ends were probably skipped, as by
  /// `longjmp`, so the inner half of the spans is given up.
  TRACELET_DETAIL_COLD void refuse() noexcept {
    if (++refusals_ % patience != 0) return;
    for (std::uint32_t place = limit; place-- > limit / 2;) remove(tokens_[place]);
  }

  /// Whether a span that is open may have begun at this reading of the clock.
  bool may_hold_tick(std::uint32_t tick) const noexcept { return tick == last_tick_; }
  /// The place of the next span, which no open one has.
  std::uint32_t next_place() const noexcept { return first_free_; }

  /// Returns the new span's token: the thread, a count, and the place in this table.
  std::uint64_t add(thread_block* block, std::uint32_t tick) noexcept {
    last_tick_ = tick;
    if (block != block_) [[unlikely]] {
      block_ = block;
      last_token_ = (block->serial % thread_count + 1) << thread_shift;
    }
    std::uint32_t const place = first_free_;
    first_free_ = place + 1 + static_cast<std::uint32_t>(tokens_[place]);
    last_token_ += limit;
    return tokens_[place] = last_token_ | place;
  }

  bool holds(std::uint64_t token) const noexcept { return tokens_[token % limit] == token; }
  bool is_of_another_thread(std::uint64_t token) const noexcept {
    return token >> thread_shift != last_token_ >> thread_shift;
  }

  /// `holds(token)`.
  void remove(std::uint64_t token) noexcept {
    auto const place = static_cast<std::uint32_t>(token % limit);
    tokens_[place] = first_free_ - (place + 1);
    first_free_ = place;
  }

  thread_block* block() const noexcept { return block_; }

 private:
  static constexpr std::uint32_t patience = 4096;
  static constexpr unsigned thread_shift = 40;
  static constexpr std::uint64_t thread_count = 1U << 22U;

  thread_block* block_ = nullptr;
  std::uint64_t last_token_ = 0;
  std::uint32_t first_free_ = 0, last_tick_ = 0, refusals_ = 0;
  // A free place holds the next free one's distance from the place behind it, in 32 bits. So all
  // zeros is an empty table, and no token is mistaken for it.
  std::uint64_t tokens_[limit]{};
};

/// Shared between modules, as the trace is.
template <class Key>
struct TRACELET_DETAIL_SHARED c_state {
  static inline constinit thread_local open_c_spans spans{};
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
