#pragma once

#include <tracelet/decode/thread_decoder.hpp>
#include <utility>

// A trace is decoded by a `thread_decoder` for each thread, and `finish_trace`.
// `decode_snapshot` does all that for one snapshot.

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

TRACELET_DETAIL_COLD inline void name_process(snapshot const& from, event_sink& sink) {
  sink.write({.kind = event_kind::process_name,
              .pid = static_cast<std::uint32_t>(from.totals.pid),
              .name = from.fact("program")});
}

/// Takes in the async spans that are open, or whose ends found no room in a chunk.
TRACELET_DETAIL_COLD inline void add_slots(decoding& state, bool open_too) noexcept {
  snapshot const& from = *state.from;
  for (async_slot const& slot : from.async_slots) {
    bool const ended = slot.stranded_end != 0;
    if (!ended && !open_too) continue;
    state.loose.add({slot.id, from.to_ns(slot.begin_ticks), from.to_ns(slot.stranded_end),
                     static_cast<std::uint32_t>(slot.site),
                     static_cast<std::uint32_t>(slot.site >> 32U),
                     ended ? loose_spans::part::end : loose_spans::part::still_open});
  }
}

/// Returns the number of dropped events.
TRACELET_DETAIL_COLD inline std::uint64_t finish_trace(decoding& state) {
  state.loose.write_whole(*state.from, state.reader, *state.sink, true);
  trace_info info = state.from->describe();
  info.dropped_events += std::exchange(state.loose.dropped, 0);
  auto const overwritten =
      static_cast<std::int64_t>(info.overwritten_events + static_cast<std::uint64_t>(std::exchange(
                                                              state.loose.overwritten, 0)));
  info.overwritten_events = overwritten > 0 ? static_cast<std::uint64_t>(overwritten) : 0;
  info.truncated = state.damaged;
  state.sink->finish(info);
  return info.dropped_events;
}

TRACELET_DETAIL_COLD inline std::uint64_t decode_snapshot(snapshot& from, scratch& memory,
                                                          event_sink& sink, bool damaged = false) {
  decoding state(from, memory);
  state.damaged = damaged;
  state.sink = &sink;
  sink.start(from.describe());
  name_process(from, sink);
  add_slots(state, true);
  thread_decoder decoder(state, memory);
  for (thread_view const& thread : from.threads) decoder.survey(thread);
  state.strays.sort();
  for (std::size_t i = from.threads.size(); i-- > 0;) {
    decoder.decode(from.threads[i]);
    decoder.close_open();
    decoder.reset();
  }
  // A window has had such spans, as unfinished, and a ring counts them as overwritten.
  if (from.totals.cleared_ticks != from.totals.cut_ticks && from.totals.cleared_ticks != 0 &&
      from.totals.overwritten == 0)
    state.loose.dropped += state.strays.count_lost(from.to_ns(from.totals.cleared_ticks));
  return finish_trace(state);
}

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
