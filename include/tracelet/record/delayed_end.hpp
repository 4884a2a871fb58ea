#pragma once

#include <tracelet/record/site.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// The end of a span on this thread, with last arguments that take time to find. The span ends when
/// this is made, and `write` records that.
template <class Policies>
class delayed_end {
  using writer = recorder<Policies>;

 public:
  explicit delayed_end(claimed span) noexcept : span_(span) {
    if constexpr (!Policies::plan.is_image()) {
      position_ = span.block->position;
      ticks_ = read_split<typename Policies::clock>();
    }
  }

  template <class Site, value... Values>
  TRACELET_DETAIL_INLINE void write(Values const&... values) const noexcept {
    std::size_t const size = padded((sizeof(record) + ... + values.size()));
    claimed note = writer::template claim<site_kind::note>(
        site_data<Site, site_kind::note, Values...>{}, size + sizeof(record));
    bool const keeps_time = note.block == span_.block && is_next();
    if (keeps_time) note.start.low = ticks_.low;
    if (note.block != nullptr)
      writer::template write<site_kind::note>(note, size, &span_.start, values...);
    if (!keeps_time) return writer::end(span_.block, span_.start);
    ++span_.block->open;
    append_end(*span_.block, {ticks_.low, ticks_.high}, &span_.start);
  }

 private:
  /// A thread's records are in the order of time. So after any other, as when the chunk was full,
  /// the span ends later.
  bool is_next() const noexcept {
    if constexpr (Policies::plan.is_image()) {
      return false;
    } else {
      thread_block& block = *span_.block;
      return &block == writer::trace::block() && block.position == position_ &&
             block.epoch == ticks_.high && is_innermost(block, span_.start);
    }
  }

  claimed span_;
  std::byte const* position_ = nullptr;
  platform::split_ticks ticks_{};
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
