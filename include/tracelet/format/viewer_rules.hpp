#pragma once

#include <tracelet/event/event.hpp>
#include <tracelet/format/json/text.hpp>

// What the JSON and the Perfetto writer must agree on, so that a viewer shows both alike.

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// Viewers take nothing but finite numbers as samples.
inline bool has_finite_samples(event const& counter) noexcept {
  for (field const& f : counter.args) {
    if (f.is_real() && !is_finite(f.as_real())) return false;
  }
  return true;
}

/// Turns `e` into the part of an arrow that its argument `arrow` stands for. An event with both
/// ends of one arrow is a single step, so for its `flow_in` this returns false.
TRACELET_DETAIL_COLD inline bool become_flow(event& e, field const& arrow) noexcept {
  bool passes_through = false;
  for (field const& f : e.args) {
    passes_through |= is_flow(f) && f.kind != arrow.kind && f.bits == arrow.bits;
  }
  bool const arrives = arrow.kind == field_kind::flow_in;
  e = {.kind = arrives          ? event_kind::flow_end
               : passes_through ? event_kind::flow_step
                                : event_kind::flow_start,
       .pid = e.pid,
       .tid = e.tid,
       .name = "flow",
       .category = "flow",
       .time_ns = e.time_ns,
       .id = arrow.bits};
  return !(arrives && passes_through);
}

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
