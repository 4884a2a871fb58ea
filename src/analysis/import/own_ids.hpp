#pragma once

#include "analysis/base/async_ids.hpp"

namespace tracelet::analysis {

/// Each process has numbered its names, async spans, arrows and tensors in its own way. Where
/// several share a trace, this keeps them apart. The event's arguments are then in `storage`.
void give_own_ids(event& e, std::vector<field>& storage,
                  std::invocable<std::uint64_t> auto own_id) {
  e.name_id = 0;
  bool const is_arrow = e.kind >= event_kind::flow_start && e.kind <= event_kind::flow_end;
  if (is_arrow || e.kind == event_kind::async_span || e.kind == event_kind::async_instant ||
      e.kind == event_kind::tensor_data)
    e.id = !is_arrow && is_track_id(e.id) ? track_id(own_id(e.id)) : own_id(e.id);
  storage.assign(e.args.begin(), e.args.end());
  bool const logs_tensor = e.kind == event_kind::instant && e.find("tensor") != nullptr;
  for (field& f : storage) {
    if (is_flow(f)) f.bits = own_id(f.bits);
    if (logs_tensor && f.key == "data" && f.is_number() && !f.is_real())
      f = {field_kind::unsigned_integer, f.key, own_id(f.bits)};
  }
  e.args = storage;
}

}  // namespace tracelet::analysis
