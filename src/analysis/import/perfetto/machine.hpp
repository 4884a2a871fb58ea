#pragma once

#include <unordered_set>

#include "analysis/import/perfetto/clocks.hpp"
#include "analysis/import/perfetto/event_maker.hpp"
#include "analysis/import/perfetto/packet.hpp"

namespace tracelet::analysis {

/// What the packets of all machines lack.
struct packet_counts {
  std::uint64_t without_state = 0, without_clock = 0, ftrace = 0, unread = 0;
  bool has_gap = false;
};

/// Reads one machine's packets. Its sequences, clocks and tracks are its own.
class machine_reader {
 public:
  machine_reader(event_sink& sink, read_options const& options, packet_counts& counts)
      : options_(&options), counts_(&counts), tracks_(sink), maker_(tracks_, options) {}

  void read(packet const& p) {
    // The service also marks each sequence's first packet as following a loss.
    auto const [entry, is_first] = sequences_.try_emplace(p.sequence);
    if (p.follows_loss && !is_first) counts_->has_gap = true;
    if (!paused_.contains(p.sequence)) return read_in_sequence(p, entry->second);
    if (p.kind == proto::packet::track_event &&
        clocks_.can_convert(p.clock != 0 ? p.clock : entry->second.clock, p.sequence))
      clocks_.keep_trace_clock();
    if (p.kind == proto::packet::clock_snapshot) {
      clock_snapshot const snapshot{message(p.body)};
      if (std::ranges::none_of(snapshot.readings, trace_clocks::is_private, &clock_reading::id))
        clocks_.add(snapshot, p.sequence);
    }
    waiting_.put({.name = p.bytes});
  }

  /// Gives back the packets that have waited for a snapshot, which are then to be read again.
  void resume(std::invocable<std::string_view> auto read_again) {
    has_all_snapshots_ = true;
    paused_.clear();
    waiting_.for_each([&](event const& held) { read_again(held.name); });
  }

  void finish(bool is_continued, trace_notes& notes) { maker_.finish(is_continued, notes); }

  std::int64_t base_time_ns() const noexcept { return clocks_.base_time_ns(); }

 private:
  void read_in_sequence(packet const& p, sequence_state& state) {
    if (p.follows_loss) state.is_valid = false;
    if ((p.flags & proto::packet::state_cleared) != 0) state = {.is_valid = true};
    if ((p.flags & proto::packet::needs_state) != 0 && !state.is_valid) {
      counts_->without_state += p.kind == proto::packet::track_event ? 1 : 0;
      return;
    }
    if (p.defaults) state.read_defaults(message(*p.defaults));
    state.read_interned(message(p.interned));
    if (p.kind == proto::packet::clock_snapshot)
      return clocks_.add(clock_snapshot(message(p.body)), p.sequence);

    // Whatever the packet is, its timestamp moves an incremental clock on.
    std::uint32_t const clock = p.clock != 0 ? p.clock : state.clock;
    bool const is_timed =
        p.stamp && (p.kind == proto::packet::track_event || trace_clocks::is_private(clock));
    if (is_timed && !clocks_.can_convert(clock, p.sequence)) {
      if (!has_all_snapshots_) return pause(p);
      clocks_.adopt(clock, p.sequence);
    }
    auto const time_ns = is_timed ? clocks_.convert(clock, p.sequence, *p.stamp) : std::nullopt;
    if (p.kind == proto::packet::track_event) return read_event(p, time_ns, state);
    read_other(p.kind, message(p.body), state);
  }

  /// A later snapshot may yet tie its clock. The rest of its sequence depends on it, and waits too.
  void pause(packet const& p) {
    paused_.insert(p.sequence);
    waiting_.put({.name = p.bytes});
  }

  void read_event(packet const& p, std::optional<std::int64_t> time_ns, sequence_state& state) {
    event_.read(message(p.body), state, *options_);
    if (event_.time_step_us) event_.time_us = state.time_us += *event_.time_step_us;
    if (event_.time_us) {  // from before there were snapshots
      bool const is_tied = clocks_.can_convert(proto::clock::monotonic, p.sequence);
      time_ns = clocks_.convert(is_tied ? proto::clock::monotonic : 0, p.sequence,
                                *event_.time_us * 1000);
    }
    if (!time_ns) return void(++counts_->without_clock);
    maker_.take(event_, *time_ns, state);
  }

  void read_other(unsigned kind, message body, sequence_state& state) {
    // Those about the tracing itself: its settings, triggers, service events, id and the like.
    constexpr unsigned without_events[] = {0,  5,  33, 35, 36, 45, 46, 47,
                                           51, 67, 69, 70, 72, 89, 900};
    track_table::track owner;
    switch (kind) {
      case proto::packet::track_descriptor: return tracks_.read_descriptor(body);
      case proto::packet::remote_sync: return read_remote_sync(body, clocks_);
      case proto::packet::old_process: return tracks_.read_process(body, owner);
      case proto::packet::old_thread:
        tracks_.read_thread(body, owner);
        state.pid = owner.pid;
        state.tid = owner.tid;
        while (body.next()) {
          if (body.id() == proto::thread::reference_time_us) state.time_us = body.number();
        }
        return;
      case proto::packet::ftrace_events: ++counts_->ftrace; return;
      default: counts_->unread += std::ranges::count(without_events, kind) != 0 ? 0U : 1U;
    }
  }

  read_options const* options_;
  packet_counts* counts_;
  track_table tracks_;
  event_maker maker_;
  trace_clocks clocks_;
  track_event event_;
  std::unordered_map<std::uint32_t, sequence_state> sequences_;
  std::unordered_set<std::uint32_t> paused_;
  event_spool waiting_;
  bool has_all_snapshots_ = false;
};

}  // namespace tracelet::analysis
