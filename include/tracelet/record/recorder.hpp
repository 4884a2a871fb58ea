#pragma once

#include <cstddef>
#include <tracelet/record/chunk_appender.hpp>
#include <tracelet/record/image/image_appender.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

template <class Policies>
using appender_of = std::conditional_t<Policies::plan.is_image(), image_appender<Policies>,
                                       chunk_appender<Policies>>;

/// The one recorder: claims room, which reads the clock, copies a few bytes, and publishes them.
template <class Policies>
struct recorder : appender_of<Policies> {
  using appender = appender_of<Policies>;
  using trace = trace_access<typename Policies::key>;

  /// Records an event, about the open span `target` if there is one. `site` is a `site_data`, or
  /// the head of a site that was made at run time. `EndSize` is what a span's begin adds to the
  /// room set aside. Returns no block if the event was dropped.
  template <site_kind Kind, std::size_t EndSize = 0, class Site, value... Values>
  TRACELET_DETAIL_INLINE static claimed append(Site site, record const* target,
                                               Values const&... values) noexcept {
    std::size_t const size = record_size(values...);
    claimed const space =
        appender::template claim<Kind>(site, size + (appender::keeps_room_for_ends ? EndSize : 0) +
                                                 (target != nullptr ? sizeof(record) : 0));
    if (space.block != nullptr) [[likely]] {
      appender::template write<Kind>(space, size, target, values...);
    }
    return space;
  }

  /// The same for the begin of a span, whose head `choose(start)` gives once the clock has been
  /// read. With 0 it gives the span up.
  template <value... Values>
  TRACELET_DETAIL_INLINE static claimed begin_span(std::uint32_t head, auto const& choose,
                                                   Values const&... values) noexcept {
    std::size_t const size = record_size(values...);
    claimed space = appender::template claim<site_kind::span>(head, size + span_end_size);
    if (space.block == nullptr) return {};
    space.start.head = choose(space.start);
    if (space.start.head == 0) [[unlikely]] {
      space.block->budget += static_cast<std::ptrdiff_t>(size + span_end_size);
      return {};
    }
    appender::template write<site_kind::span>(space, size, nullptr, values...);
    return space;
  }

  template <class Site, value... Values>
  TRACELET_DETAIL_INLINE static async_slot* begin_async(Site site,
                                                        Values const&... values) noexcept {
    using id_value = scalar_value<std::uint64_t>;
    std::size_t const size = record_size(id_value{}, values...);
    claimed const space = appender::template claim<site_kind::async_begin>(site, size);
    async_slot* const slot = space.block != nullptr
                                 ? trace::template request<&services::open_async>(space, size)
                                 : nullptr;
    if (slot != nullptr) {
      id_value const id{id_of(*slot)};
      appender::template write<site_kind::async_begin>(space, size, nullptr, id, values...);
    }
    return slot;
  }

  /// A late end from C may try the slot meanwhile. But a chip for an image may lack such atomics.
  TRACELET_DETAIL_INLINE static std::uint64_t id_of(async_slot const& slot) noexcept {
    if constexpr (Policies::plan.is_image()) {
      return slot.id;
    } else {
      return platform::load_relaxed(slot.id);
    }
  }

 private:
  template <value... Values>
  TRACELET_DETAIL_INLINE static std::size_t record_size(Values const&... values) noexcept {
    return padded((sizeof(record) + ... + values.size()));
  }
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
