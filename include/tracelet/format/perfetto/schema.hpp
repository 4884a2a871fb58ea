#pragma once

// Field numbers from Perfetto's protos/perfetto/trace/, one namespace to a message.

#include <tracelet/base/settings.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail::perfetto_schema {

namespace trace {
inline constexpr unsigned packet = 1;
}  // namespace trace
namespace packet {
inline constexpr unsigned chrome_events = 5, clock_snapshot = 6, timestamp = 8, sequence_id = 10,
                          track_event = 11, interned_data = 12, sequence_flags = 13,
                          trace_stats = 35, clock_id = 58, defaults = 59, track_descriptor = 60;
inline constexpr unsigned state_cleared = 1, needs_state = 2;  // the flags
}  // namespace packet
namespace defaults {
inline constexpr unsigned track_event = 11, clock_id = 58;
}  // namespace defaults
namespace clock_snapshot {
inline constexpr unsigned clocks = 1;
}  // namespace clock_snapshot
namespace clock {
inline constexpr unsigned id = 1, timestamp = 2, is_incremental = 3;
inline constexpr unsigned boot_time = 6, first_private = 64;  // the ids
}  // namespace clock
namespace track {
inline constexpr unsigned uuid = 1, name = 2, process = 3, thread = 4, parent_uuid = 5, counter = 8;
}  // namespace track
namespace counter {
inline constexpr unsigned category = 2, unit = 3, unit_name = 6;
inline constexpr char const* units[] = {"ns", "count", "bytes"};  // from 1
}  // namespace counter

namespace process {
inline constexpr unsigned pid = 1, name = 6;
}  // namespace process
namespace thread {
inline constexpr unsigned pid = 1, tid = 2, name = 5;
}  // namespace thread
namespace track_event {
inline constexpr unsigned category_iid = 3, annotation = 4, legacy_event = 6, type = 9,
                          name_iid = 10, track_uuid = 11, counter_value = 30,
                          double_counter_value = 44;
inline constexpr unsigned begin = 1, end = 2, instant = 3, counter = 4;  // the types
}  // namespace track_event
namespace legacy_event {
inline constexpr unsigned phase = 2, id = 6, bind_to_enclosing = 12;
}  // namespace legacy_event
namespace annotation {
inline constexpr unsigned name_iid = 1, boolean = 2, unsigned_integer = 3, integer = 4, real = 5,
                          text = 6, pointer = 7, json = 9, member = 11, element = 12;
}  // namespace annotation
namespace interned {
inline constexpr unsigned categories = 1, event_names = 2, annotation_names = 3;
inline constexpr unsigned iid = 1, text = 2;  // in an entry of any of those
}  // namespace interned
namespace chrome_events {
inline constexpr unsigned metadata = 2;
}  // namespace chrome_events
namespace metadata {
inline constexpr unsigned name = 1, text = 2, integer = 4;
}  // namespace metadata
namespace trace_stats {
inline constexpr unsigned buffer_stats = 1;
}  // namespace trace_stats
namespace buffer_stats {
inline constexpr unsigned chunks_overwritten = 3, packet_loss = 19;
}  // namespace buffer_stats

}  // namespace detail::perfetto_schema
}  // namespace TRACELET_ABI
}  // namespace tracelet
