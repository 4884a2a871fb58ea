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

/// JSON has no place for a counter's unit, so it travels as the last category, as in "unit:bytes".
inline constexpr std::string_view unit_prefix = "unit:";

constexpr std::string_view unit_of(std::string_view category) noexcept {
  category.remove_prefix(category.rfind(',') + 1);
  return category.starts_with(unit_prefix) ? category.substr(unit_prefix.size()) : "";
}

/// Turns `e` into the part of an arrow that its argument `arrow` stands for. An event with both
/// ends of one arrow is a single step, so for its `flow_in` this returns false.
TRACELET_DETAIL_COLD inline bool become_flow(event& e, field const& arrow) noexcept {
  bool passes_through = false;
  for (field const& f : e.args) {
    passes_through |= is_flow(f) && f.kind != arrow.kind && f.bits == arrow.bits;
  }
  bool const arrives = arrow.kind == field_kind::flow_in;
  field const* const delay = arrives || passes_through ? e.find(flow_delay_key) : nullptr;
  bool const is_late = delay != nullptr && delay->bits < static_cast<std::uint64_t>(e.duration_ns);
  e = {.kind = arrives          ? event_kind::flow_end
               : passes_through ? event_kind::flow_step
                                : event_kind::flow_start,
       .pid = e.pid,
       .tid = e.tid,
       .name = "flow",
       .category = "flow",
       .time_ns = e.time_ns + (is_late ? delay->as_integer() : 0),
       .id = arrow.bits};
  return !(arrives && passes_through);
}

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
