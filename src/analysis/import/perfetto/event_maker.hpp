#pragma once

#include "analysis/import/perfetto/flows.hpp"
#include "analysis/import/perfetto/track_event.hpp"
#include "analysis/import/perfetto/tracks.hpp"
#include "analysis/import/span_pairing.hpp"
#include "analysis/import/thread_time.hpp"

namespace tracelet::analysis {

/// Makes our events of TrackEvents. Slices and arrows wait for the file's end, since it need not be
/// sorted.
class event_maker {
 public:
  event_maker(track_table& tracks, read_options const& options) : tracks_(&tracks), flows_(tracks) {
    auto const& keys = options.needed_args;
    keeps_thread_time_ =
        !keys || std::find(keys->begin(), keys->end(), thread_length_key) != keys->end();
  }

  void take(track_event& raw, std::int64_t time_ns, sequence_state& state) {
    constexpr char phase_of_type[] = {0, 'B', 'E', 'i', 'C'};
    char const phase = raw.type != 0 && raw.type < sizeof phase_of_type ? phase_of_type[raw.type]
                                                                        : raw.legacy.phase;
    end_ns_ = std::max(end_ns_, time_ns);
    add_extra_counters(raw, phase, time_ns, state);
    event e{.pid = tracks_->number(state.track),
            .tid = track_of(raw, state),
            .name = raw.name,
            .category = raw.category,
            .time_ns = time_ns};
    if (!raw.args.empty() && raw.args.back().key == site_arg_key) {
      e.site = static_cast<std::uint32_t>(raw.args.back().bits);
      raw.args.pop_back();
    }
    for (auto const [id, is_last] : raw.flows) raw.args.push_back(flows_.add(id, time_ns, is_last));
    if ((raw.legacy.flow_direction & 1U) != 0)
      raw.args.push_back({field_kind::flow_in, {}, raw.legacy.bind_id});
    if ((raw.legacy.flow_direction & 2U) != 0)
      raw.args.push_back({field_kind::flow_out, {}, raw.legacy.bind_id});
    e.args = raw.args;
    if (raw.type == proto::track_event::counter)
      return write_counter(raw.track, raw.value, e, state);
    write_phase(phase, e, raw.legacy);
  }

  /// If it `is_continued`, the spans that are still open count in the run's next file.
  void finish(bool is_continued, trace_notes& notes) {
    if (is_continued) pairing_.leave_out_open_spans();
    flows_.link();
    thread_time_joiner joiner(flows_);
    pairing_.finish(joiner, end_ns_, notes);
    waiting_.replay(flows_);
    note_count(notes, "events of other kinds, such as samples and object snapshots, left out",
               other_kinds_);
  }

 private:
  std::uint32_t track_of(track_event const& raw, sequence_state const& state) {
    track_event::legacy_part const& legacy = raw.legacy;
    if (raw.track == 0 && state.tid != 0)
      return tracks_->number_of_thread(legacy.pid.value_or(state.pid),
                                       legacy.tid.value_or(state.tid));
    std::uint32_t const own = tracks_->number(raw.track);
    if (!legacy.pid && !legacy.tid) return own;
    return tracks_->number_of_thread(legacy.pid.value_or(tracks_->pid_of(own)),
                                     legacy.tid.value_or((*tracks_)[own].tid));
  }

  void write_phase(char phase, event e, track_event::legacy_part const& legacy) {
    auto const with_id = [&](event_kind kind) {
      e.kind = kind;
      std::uint64_t const scope =
          (legacy.is_local ? tracks_->pid_of(e.tid) + std::uint64_t{1} : 0) +
          (legacy.id_scope.empty() ? 0 : fingerprint(0, legacy.id_scope));
      e.id = scope == 0 ? legacy.id : fingerprint(scope, decimal(legacy.id));
      return e;
    };
    switch (phase) {
      case 'B': flows_.note_begin(e); [[fallthrough]];
      case 'E': e.kind = event_kind::span; return pairing_.add(e, phase == 'B', e.tid);
      case 'X':
        e.kind = event_kind::span;
        e.duration_ns =
            1000 * static_cast<std::int64_t>(
                       std::min(legacy.duration_us,
                                static_cast<std::uint64_t>(limits::latest_ns - e.time_ns) / 1000));
        end_ns_ = std::max(end_ns_, e.time_ns + e.duration_ns);
        return write(e);
      case 'i':
      case 'I':
      case 'R':
        if (legacy.instant_scope == 1) e.scope = event_scope::global;
        if (legacy.instant_scope == 2) e.scope = event_scope::process;
        return write(e);
      case 'b':
      case 'S': return pairing_.add(with_id(event_kind::async_span), true);
      case 'e':
      case 'F': return pairing_.add(with_id(event_kind::async_span), false);
      case 'n':
      case 'T':
      case 'p': return write(with_id(event_kind::async_instant));
      case 's': return write_flow(with_id(event_kind::flow_start));
      case 't': return write_flow(with_id(event_kind::flow_step));
      case 'f':
        if (!legacy.binds_to_enclosing) e.scope = event_scope::next_span;
        return write_flow(with_id(event_kind::flow_end));
      case 'C':
        e.kind = event_kind::counter;
        if (std::all_of(e.args.begin(), e.args.end(), std::mem_fn(&field::is_number)))
          return write(e);
        [[fallthrough]];
      default: ++other_kinds_;
    }
  }

  void write(event const& e) {
    bool const has_flow = std::ranges::any_of(e.args, [](field const& f) { return is_flow(f); });
    if (tracks_->is_known(e.tid) && !has_flow) return tracks_->write(e);
    waiting_.put(e);
  }

  /// Viewers bind it by its place in the file: before the next span, or behind the enclosing one.
  void write_flow(event const& e) {
    if (e.category == part_arrow_category) return;
    if (e.scope == event_scope::next_span) return write(e);
    if (!flows_.add(e)) waiting_.put(e);
  }

  field sample_of(std::uint64_t uuid, field value, sequence_state& state) {
    track_table::track const& track = (*tracks_)[tracks_->number(uuid)];
    if (track.multiplier == 1 && !track.is_incremental) return value;
    double const scaled = value.as_real() * track.multiplier;
    return real_field(value.key, track.is_incremental ? state.sums[uuid] += scaled : scaled);
  }

  void write_counter(std::uint64_t uuid, field value, event e, sequence_state& state) {
    value = sample_of(uuid, value, state);
    e.kind = event_kind::counter;
    e.tid = tracks_->number(uuid);
    e.name = {};
    e.args = {&value, 1};
    write(e);
  }

  void add_extra_counters(track_event& raw, char phase, std::int64_t time_ns,
                          sequence_state& state) {
    auto const add = [&](auto const& own_tracks, auto const& default_tracks, field_list values) {
      auto const& uuids = own_tracks.empty() ? default_tracks : own_tracks;
      for (std::size_t at = 0; at < std::min(uuids.size(), values.size()); ++at) {
        if (!(*tracks_)[tracks_->number(uuids[at])].is_thread_time) {
          write_counter(uuids[at], values[at], {.time_ns = time_ns}, state);
        } else if (double const used_ns = sample_of(uuids[at], values[at], state).as_real();
                   keeps_thread_time_ && (phase == 'B' || phase == 'E')) {
          raw.args.push_back(
              real_field(phase == 'E' ? thread_end_key : thread_start_key, used_ns / 1000));
        }
      }
    };
    add(raw.extra_tracks, state.extra_tracks, raw.extra_values);
    add(raw.extra_real_tracks, state.extra_real_tracks, raw.extra_reals);
  }

  track_table* tracks_;
  span_pairing pairing_{true};
  event_spool waiting_;  // for their tracks' descriptors, or for the spans
  flow_binder flows_;
  std::int64_t end_ns_ = limits::earliest_ns;
  std::uint64_t other_kinds_ = 0;
  bool keeps_thread_time_;
};

}  // namespace tracelet::analysis
