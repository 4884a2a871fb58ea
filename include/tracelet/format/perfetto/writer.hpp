#pragma once

#include <cstdint>
#include <tracelet/event/event_sink.hpp>
#include <tracelet/event/thread_stacks.hpp>
#include <tracelet/format/perfetto/backlog.hpp>
#include <tracelet/format/perfetto/metadata.hpp>
#include <tracelet/format/perfetto/wholes.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// Writes Perfetto's protobuf format. `finish` alone, on a fresh writer, completes a file that
/// another has written up to a `flush`.
class perfetto_writer final : public event_sink {
 public:
  perfetto_writer(byte_sink& out, scratch& memory) noexcept
      : out_(out, memory),
        metadata_(out_.out(), memory),
        backlog_(out_, memory),
        unpacked_args_(memory),
        open_(memory),
        process_names_(memory),
        last_names_(memory),
        async_lanes_(memory),
        wholes_(memory) {}

  /// The details come first, so that a reader can tell the file's run without a pass through it.
  void start(trace_info const& info) override {
    if (!info.details.empty()) metadata_.write(info, 0);
  }

  void write(event const& e) override {
    if (e.kind == event_kind::begin) return begin(e);
    if (e.kind != event_kind::span) return write_other(e);
    if (!e.announced || !end(e)) backlog_.hold(e);
  }

  void flush(trace_info const& info) override { write_held(info, 0); }
  void finish(trace_info const& info) override { write_held(info, omitted_); }

  /// One of the tracks for async spans.
  struct async_lane {
    std::uint64_t key, track;
  };

  /// Writes an async span or instant on `lane`, or else on one that is free, and returns that. If
  /// it would not nest there, a `level` from 1 picks a track below it. A part that nests in its
  /// whole goes on that one's track instead.
  TRACELET_DETAIL_NOINLINE async_lane write_async(event const& e, async_lane lane,
                                                  std::uint64_t level) {
    out_.select(thread_key(e), 0);
    if (std::uint64_t const track = e.kind == event_kind::async_span ? wholes_.track_for(e) : 0) {
      write_on(track, e);
      return lane;
    }
    if (lane.track == 0) lane = free_lane(e);
    std::int64_t const end_ns = e.time_ns + e.duration_ns;
    std::uint64_t& busy_until = async_lanes_.at(lane.key);
    if (end_ns > static_cast<std::int64_t>(busy_until))
      busy_until = static_cast<std::uint64_t>(end_ns);
    write_on(level != 0 ? out_.named_track(lane.track, level, "overlapping") : lane.track, e);
    return lane;
  }

  /// See `perfetto_backlog::drain`.
  void write_sorted_before(std::int64_t time_ns) { backlog_.drain(time_ns); }

 private:
  static constexpr std::size_t table_limit = 1U << 20;
  static constexpr int async_probes = 16;

  TRACELET_DETAIL_COLD void write_held(trace_info const& info, std::uint64_t omitted_samples) {
    backlog_.drain();
    write_process_names();
    metadata_.write(info, omitted_samples);
    out_.send();
  }

  // A thread's stack has each open span packed, in case it must be reopened, and then this word.
  static std::uint64_t footer(std::size_t from, std::uint64_t depth) noexcept {
    return std::uint64_t{from} << 32 | depth;
  }
  static std::size_t start_of(std::uint64_t footer) noexcept {
    return static_cast<std::size_t>(footer >> 32);
  }
  static std::uint32_t count_open(buffer<std::uint64_t> const& open) noexcept {
    return open.empty() ? 0 : static_cast<std::uint32_t>(open.back()) + 1;
  }

  void begin(event const& e) {
    buffer<std::uint64_t>& open = open_.of(thread_key(e));
    std::uint64_t const last = footer(open.size(), count_open(open));
    if (open.empty()) backlog_.reserve_track(thread_key(e));
    if (!pack_event(e, open) || !open.push(last)) return open.truncate(start_of(last));
    out_.select(thread_key(e), 0);
    out_.slice(e, perfetto_schema::track_event::begin);
    if (!e.args.empty()) out_.flows(e);
  }

  /// Returns false if no such span is open.
  bool end(event const& e) {
    buffer<std::uint64_t>& open = open_.of(thread_key(e));
    std::uint32_t const count = count_open(open);
    if (e.depth >= count) return false;
    std::int64_t const time = e.time_ns + e.duration_ns;
    out_.select(thread_key(e), 0);
    std::size_t to = open.size();
    for (std::uint32_t inner = e.depth + 1; inner < count; ++inner) {
      out_.end(time);
      to = start_of(open[to - 1]);
    }
    std::size_t const from = start_of(open[to - 1]);
    std::size_t const known = packed_arg_count(&open[from]);
    if (known < e.args.size()) {
      out_.flows(e, known);
      out_.end(time, e.args.subspan(known));
    } else {
      out_.end(time);
    }
    open.erase(from, to - from);
    if (from != open.size()) reopen(open, from, e.depth, time);
    return true;
  }

  /// Perfetto can end only the innermost span, so those inside one that ends early are split.
  TRACELET_DETAIL_COLD void reopen(buffer<std::uint64_t>& open, std::size_t from,
                                   std::uint32_t depth, std::int64_t time) {
    while (from != open.size()) {
      event e{.time_ns = time};
      auto const last =
          static_cast<std::size_t>(unpack_event(&open[from], e, unpacked_args_) - open.data());
      out_.slice(e, perfetto_schema::track_event::begin);
      open[last] = footer(from, depth++);
      from = last + 1;
    }
  }

  TRACELET_DETAIL_NOINLINE void write_other(event const& e) {
    switch (e.kind) {
      case event_kind::tensor_data: return;
      case event_kind::process_name: return hold_process_name(e);
      case event_kind::async_span:
      case event_kind::async_instant: return void(write_async(e, {}, 0));
      case event_kind::flow_start:
      case event_kind::flow_step:
      case event_kind::flow_end: return backlog_.hold(e);
      default: break;
    }
    out_.select(thread_key(e), 0);
    if (e.kind == event_kind::thread_name) {
      out_.thread_track(&e.name);
    } else if (e.kind == event_kind::counter) {
      if (!out_.counter(e)) ++omitted_;
    } else {
      write_on(instant_track(e), e);
    }
  }

  void write_on(std::uint64_t track, event const& e) {
    namespace type = perfetto_schema::track_event;
    bool const lasts = e.kind == event_kind::async_span;
    out_.slice(e, lasts ? type::begin : type::instant, track);
    out_.flows(e, 0, track);
    if (!lasts) return;
    out_.end(e.time_ns + e.duration_ns, {}, track);
    wholes_.add(e, track);
  }

  std::uint64_t instant_track(event const& e) noexcept {
    if (e.scope == event_scope::global) return out_.named_track(0, 0, "Global");
    return e.scope == event_scope::process ? out_.process_track() : 0;
  }

  /// One of the tracks with this name that is free by the time `e` starts. Spans mostly come in
  /// the order of their ends, so the track that has waited longest is tried first.
  TRACELET_DETAIL_NOINLINE async_lane free_lane(event const& e) noexcept {
    if (async_lanes_.weight() > table_limit) {
      async_lanes_.clear();
      ++async_generation_;
    }
    std::uint64_t const group = digest().add(async_generation_).add(e.pid).add(e.name).value;
    std::uint64_t const state = async_lanes_.at(group);
    std::uint64_t count = state >> 32;
    std::uint64_t lane = state & 0xFFFFFFFF;
    for (int probe = 0;; ++probe) {
      lane = count == 0 || probe == async_probes ? count++ : (lane + 1) % count;
      auto const free_from = static_cast<std::int64_t>(async_lanes_.at(group + 1 + lane));
      if (free_from == 0 || e.time_ns >= free_from) break;
    }
    async_lanes_.at(group) = count << 32 | lane;
    return {group + 1 + lane, out_.named_track(out_.process_track(), group + lane, e.name)};
  }

  // Perfetto keeps the first name that a process is given, and we want the last.
  TRACELET_DETAIL_COLD void hold_process_name(event e) noexcept {
    e.id = thread_key(e);
    std::size_t const at = process_names_.size();
    if (pack_event(e, process_names_)) last_names_.at(e.pid) = at;
  }

  TRACELET_DETAIL_COLD void write_process_names() {
    for (std::uint64_t const* at = process_names_.begin(); at != process_names_.end();) {
      event e;
      auto const index = static_cast<std::uint64_t>(at - process_names_.begin());
      at = unpack_event(at, e, unpacked_args_);
      if (last_names_.at(e.id >> 32) != index) continue;
      out_.select(e.id, 0);
      out_.process_track(&e.name);
    }
    process_names_.clear();
    last_names_.clear();
  }

  perfetto_events out_;
  perfetto_metadata metadata_;
  perfetto_backlog backlog_;
  buffer<field> unpacked_args_;
  thread_stacks<std::uint64_t> open_;
  buffer<std::uint64_t> process_names_;
  intern_table last_names_;  // by pid, where its last name is in process_names_
  // Under a name's hash, its count of tracks and the last one used; after it, when each is free.
  intern_table async_lanes_;
  perfetto_wholes wholes_;
  std::uint64_t async_generation_ = 0, omitted_ = 0;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
