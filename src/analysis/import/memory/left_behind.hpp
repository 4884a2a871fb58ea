#pragma once

#include <new>
#include <tracelet/decode/decoder.hpp>

#include "analysis/base/library.hpp"

namespace tracelet::analysis {

/// Decodes a snapshot that was made of a program's memory, and so does not say when it was taken.
/// Spans that are open end with the last event of any thread, or else at `open_until_ns`.
inline void decode_left_behind(snapshot& taken, scratch& memory, event_sink& sink, bool damaged,
                               std::int64_t open_until_ns = 0) {
  struct latest_time final : event_sink {
    void write(event const& e) override {
      if (e.tid < first_track_id) ns = std::max(ns, e.time_ns + e.duration_ns);
    }
    std::int64_t ns = 0;
  } latest;
  latest.ns = open_until_ns;
  taken.last_ticks = taken.totals.origin_ticks;
  // That is in a thread's last chunk, or if that has only carried records, in the one before.
  std::vector<thread_view> const whole(taken.threads.begin(), taken.threads.end());
  for (thread_view& thread : taken.threads) {
    std::uint32_t const count = std::min(thread.segment_count, 2U);
    thread.first_segment += std::exchange(thread.segment_count, count) - count;
  }
  decode_snapshot(taken, memory, latest);
  std::copy(whole.begin(), whole.end(), taken.threads.begin());
  double const ticks =
      static_cast<double>(latest.ns) / std::bit_cast<double>(taken.totals.ns_per_tick);
  taken.last_ticks += static_cast<std::uint64_t>(snapshot::to_whole_ns(ticks));
  taken.first_ticks = taken.last_ticks;

  decode_snapshot(taken, memory, sink, damaged);
  if (memory.exhausted()) throw std::bad_alloc();
}

}  // namespace tracelet::analysis
