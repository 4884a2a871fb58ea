#pragma once

#include <protozero/pbf_reader.hpp>
#include <tracelet/format/perfetto/schema.hpp>

#include "analysis/base/library.hpp"

namespace tracelet::analysis {

/// The writer's field numbers, and those that only other producers use.
namespace proto {

namespace written = perfetto_schema;

namespace packet {
using namespace written::packet;
inline constexpr unsigned ftrace_events = 1, old_state_cleared = 41, previous_dropped = 42,
                          old_process = 43, old_thread = 44, compressed = 50, machine_id = 98,
                          remote_sync = 107, zstd_compressed = 133;
}  // namespace packet
namespace clock_snapshot {
using namespace written::clock_snapshot;
inline constexpr unsigned primary_clock = 2;
}  // namespace clock_snapshot
namespace remote_sync {
inline constexpr unsigned own_clocks = 2;
}  // namespace remote_sync

namespace clock {
using namespace written::clock;
inline constexpr unsigned unit_ns = 4;
inline constexpr unsigned real_time = 1, monotonic = 3, last_private = 127;  // the ids
}  // namespace clock
namespace track {
using namespace written::track;
inline constexpr unsigned static_name = 10, atrace_name = 13;
}  // namespace track
namespace thread {
using namespace written::thread;
inline constexpr unsigned reference_time_us = 6;
}  // namespace thread
namespace counter {
using namespace written::counter;
inline constexpr unsigned type = 1, multiplier = 4, is_incremental = 5;
inline constexpr unsigned thread_time = 1, instructions = 2;  // the types
}  // namespace counter
namespace track_event {
using namespace written::track_event;
inline constexpr unsigned time_step_us = 1, extra_values = 12, time_us = 16, category = 22,
                          name = 23, extra_tracks = 31, old_flow = 36, old_last_flow = 42,
                          extra_real_tracks = 45, extra_reals = 46, flow = 47, last_flow = 48;
}  // namespace track_event
namespace legacy_event {
using namespace written::legacy_event;
inline constexpr unsigned name_iid = 1, duration_us = 3, id_scope = 7, bind_id = 8, local_id = 10,
                          global_id = 11, flow_direction = 13, instant_scope = 14, pid = 18,
                          tid = 19;
}  // namespace legacy_event
namespace annotation {
using namespace written::annotation;
inline constexpr unsigned nested = 8, name = 10, text_iid = 17;
}  // namespace annotation

namespace nested_value {
inline constexpr unsigned type = 1, key = 2, member = 3, element = 4, integer = 5, real = 6,
                          boolean = 7, text = 8;
inline constexpr unsigned dictionary = 1;  // a type
}  // namespace nested_value
namespace interned {
using namespace written::interned;
inline constexpr unsigned annotation_texts = 29;
}  // namespace interned

}  // namespace proto

/// The fields of a message, in turn. A value that is not asked for is skipped. One of another
/// wire type than expected is damage, and throws as protozero does; protozero would only assert.
class message {
 public:
  explicit message(std::string_view bytes) noexcept : reader_(bytes.data(), bytes.size()) {}

  bool next() {
    if (std::exchange(is_unread_, false)) reader_.skip();
    is_unread_ = reader_.next();
    return is_unread_;
  }

  unsigned id() const noexcept { return reader_.tag(); }
  bool is_sized() const noexcept { return reader_.wire_type() == wire::length_delimited; }

  std::uint64_t number() {
    if (reader_.wire_type() == wire::fixed64) return take(wire::fixed64).get_fixed64();
    return take(wire::varint).get_uint64();
  }
  std::int64_t integer() { return static_cast<std::int64_t>(number()); }
  std::uint32_t small() { return static_cast<std::uint32_t>(number()); }
  double real() { return take(wire::fixed64).get_double(); }

  std::string_view bytes() {
    protozero::data_view const view = take(wire::length_delimited).get_view();
    return {view.data(), view.size()};
  }
  message inner() { return message(bytes()); }

 private:
  using wire = protozero::pbf_wire_type;

  protozero::pbf_reader& take(wire expected) {
    if (reader_.wire_type() != expected) throw protozero::unknown_pbf_wire_type_exception();
    is_unread_ = false;
    return reader_;
  }

  protozero::pbf_reader reader_;
  bool is_unread_ = false;
};

}  // namespace tracelet::analysis
