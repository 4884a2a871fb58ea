#pragma once

#include <cstddef>
#include <tracelet/record/chunk_room.hpp>
#include <tracelet/record/image/image_room.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

template <class Policies>
using room_of =
    std::conditional_t<Policies::plan.is_image(), image_room<Policies>, chunk_room<Policies>>;

/// The one recorder: claims room, which reads the clock, copies a few bytes, and publishes them.
template <class Policies>
struct recorder : room_of<Policies> {
  using place = room_of<Policies>;
  using trace = trace_access<typename Policies::key>;

  /// Records an event, about the open span `target` if there is one. `site` is a `site_data`, or
  /// the head of a site that was made at run time. `EndSize` is what a span's begin adds to the
  /// room set aside. Returns no block if the event was dropped.
  template <site_kind Kind, std::size_t EndSize = 0, class Site, value... Values>
  TRACELET_DETAIL_INLINE static claimed append(Site site, record const* target,
                                               Values const&... values) noexcept {
    std::size_t const size = record_size(values...);
    claimed const room =
        place::template claim<Kind>(site, size + (place::keeps_room_for_ends ? EndSize : 0) +
                                              (target != nullptr ? sizeof(record) : 0));
    if (room.block != nullptr) [[likely]] {
      place::template write<Kind>(room, size, target, values...);
    }
    return room;
  }

  /// The same for the begin of a span, whose head `choose(start)` gives once the clock has been
  /// read. With 0 it gives the span up.
  template <value... Values>
  TRACELET_DETAIL_INLINE static claimed begin_span(std::uint32_t head, auto const& choose,
                                                   Values const&... values) noexcept {
    std::size_t const size = record_size(values...);
    claimed room = place::template claim<site_kind::span>(head, size + span_end_size);
    if (room.block == nullptr) return {};
    room.start.head = choose(room.start);
    if (room.start.head == 0) [[unlikely]] {
      room.block->budget += static_cast<std::ptrdiff_t>(size + span_end_size);
      return {};
    }
    place::template write<site_kind::span>(room, size, nullptr, values...);
    return room;
  }

  template <class Site, value... Values>
  TRACELET_DETAIL_INLINE static async_slot* begin_async(Site site,
                                                        Values const&... values) noexcept {
    using id_value = scalar_value<std::uint64_t>;
    std::size_t const size = record_size(id_value{}, values...);
    claimed const room = place::template claim<site_kind::async_begin>(site, size);
    async_slot* const slot = room.block != nullptr
                                 ? trace::template request<&services::open_async>(room, size)
                                 : nullptr;
    if (slot != nullptr) {
      id_value const id{id_of(*slot)};
      place::template write<site_kind::async_begin>(room, size, nullptr, id, values...);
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
