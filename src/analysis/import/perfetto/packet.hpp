#pragma once

#include "analysis/import/perfetto/fields.hpp"

namespace tracelet::analysis {

/// The parts of a TracePacket. They may stand in any order, but must be read in one.
struct packet {
  explicit packet(std::string_view whole) : bytes(whole) {
    for (message in(whole); in.next();) {
      switch (in.id()) {
        case proto::packet::timestamp: stamp = in.number(); break;
        case proto::packet::clock_id: clock = in.small(); break;
        case proto::packet::sequence_id: sequence = in.small(); break;
        case proto::packet::machine_id: machine = in.small(); break;
        case proto::packet::sequence_flags: flags |= in.number(); break;
        case proto::packet::old_state_cleared:
          flags |= in.number() != 0 ? proto::packet::state_cleared : 0;
          break;
        case proto::packet::previous_dropped: follows_loss = in.number() != 0; break;
        case proto::packet::interned_data: interned = in.bytes(); break;
        case proto::packet::defaults: defaults = in.bytes(); break;
        default:
          if (!in.is_sized()) break;
          kind = in.id();
          body = in.bytes();
      }
    }
  }

  std::string_view bytes;
  std::optional<std::uint64_t> stamp;
  std::optional<std::string_view> defaults;
  std::uint32_t clock = 0, sequence = 0, machine = 0;
  std::uint64_t flags = 0;
  bool follows_loss = false;
  unsigned kind = 0;  // the field of the body
  std::string_view body, interned;
};

}  // namespace tracelet::analysis
