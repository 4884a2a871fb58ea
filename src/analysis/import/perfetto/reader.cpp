#include <fmt/core.h>
#include "analysis/import/trace_losses.hpp"

#include <unordered_map>

#include "analysis/import/formats.hpp"
#include "analysis/import/perfetto/clocks.hpp"
#include "analysis/import/perfetto/event_maker.hpp"
#include "analysis/import/perfetto/metadata.hpp"
#include "analysis/import/perfetto/packet_source.hpp"

namespace tracelet::analysis {

namespace {

/// The parts of a TracePacket. They may stand in any order, but must be read in one.
struct packet {
  explicit packet(message in) {
    while (in.next()) {
      switch (in.id()) {
        case proto::packet::timestamp: stamp = in.number(); break;
        case proto::packet::clock_id: clock = in.small(); break;
        case proto::packet::sequence_id: sequence = in.small(); break;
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

  std::optional<std::uint64_t> stamp;
  std::optional<std::string_view> defaults;
  std::uint32_t clock = 0, sequence = 0;
  std::uint64_t flags = 0;
  bool follows_loss = false;
  unsigned kind = 0;  // the field of the body
  std::string_view body, interned;
};

/// Those about the tracing itself: its settings, machine, triggers, service events, id and the
/// like.
bool holds_no_events(unsigned kind) noexcept {
  constexpr unsigned kinds[] = {0, 33, 36, 45, 46, 47, 51, 67, 69, 70, 72, 89, 900};
  return std::find(std::begin(kinds), std::end(kinds), kind) != std::end(kinds);
}

class perfetto_reader {
 public:
  perfetto_reader(event_sink& sink, read_options const& options)
      : sink_(&sink), options_(&options), tracks_(sink), maker_(tracks_, options) {}

  void run(byte_source& source, trace_notes& notes) {
    packet_source packets(source);
    std::optional<std::string_view> next = packets.next();
    if (!next || next->empty() || !is_packet(*next))
      refuse_at(0,
                "not a trace in a known format, or a Perfetto trace that is damaged in its "
                "first packet");
    // Our writer starts with the details.
    if (packet(message(*next)).kind == proto::packet::chrome_events) {
      read_or_count(*next, packets.start(), false);
      next = packets.next();
    }
    sink_->start(header_.outline());
    for (; next; next = packets.next()) read_or_count(*next, packets.start(), false);
    maker_.finish(header_.is_continued(), notes);
    if (!packets.fault().empty())
      notes.push_back(
          fmt::format("reading stopped at byte {}: {}", packets.start(), packets.fault()));
    note_count(notes,
               fmt::format("damaged packets, left out (the first at byte {})", first_damage_),
               damaged_);
    note_count(notes, "events whose clock or interned data was lost, left out", orphans_);
    note_count(notes, "ftrace packets, which are not read", ftrace_);
    note_count(notes,
               "packets of other kinds, such as samples and memory dumps, which are not read",
               unread_);
    field const damage{field_kind::boolean, damaged_key, 1};
    trace_info info =
        header_.finish(clocks_.base_time_ns(), {&damage, damaged_ + orphans_ != 0 ? 1U : 0U});
    info.truncated = info.truncated || !packets.fault().empty() || source.cut();
    sink_->finish(info);
  }

 private:
  static bool is_packet(std::string_view bytes) {
    try {
      packet const parsed{message(bytes)};
      return true;
    } catch (protozero::exception const&) {
      return false;
    }
  }

  void read_or_count(std::string_view bytes, std::uint64_t offset, bool was_packed) {
    try {
      packet const parsed{message(bytes)};
      if (parsed.kind != proto::packet::compressed || was_packed) return read(parsed);
      std::string const unpacked = unpack(parsed.body, offset);
      for (message trace(unpacked); trace.next();) read_or_count(trace.bytes(), offset, true);
    } catch (protozero::exception const&) {
      if (damaged_++ == 0) first_damage_ = offset;
    }
  }

  std::string unpack(std::string_view packed, std::uint64_t offset) {
    inflater zlib(inflater::wrapping::zlib);
    std::string bytes;
    packed_size_ += packed.size();
    for (auto result = inflater::progress::going; result != inflater::progress::member_ended;) {
      char block[16 * 1024];
      std::span<char> room(block);
      result = zlib.unpack(packed, room);
      bytes.append(block, sizeof block - room.size());
      if (result > inflater::progress::member_ended || bytes.size() > limits::event_bytes)
        throw protozero::invalid_length_exception();
      unpacked_size_ += sizeof block - room.size();
      if (unpacked_size_ > limits::expansion_checked_from &&
          unpacked_size_ / limits::expansion > packed_size_) {
        refuse_at(offset, fmt::format("the packets expand past the limit of {} times their size",
                                      limits::expansion));
      }
    }
    return bytes;
  }

  void read(packet const& p) {
    sequence_state& state = sequences_[p.sequence];
    if (p.follows_loss) state.is_valid = false;
    if ((p.flags & proto::packet::state_cleared) != 0) state = {.is_valid = true};
    if ((p.flags & proto::packet::needs_state) != 0 && !state.is_valid) {
      orphans_ += p.kind == proto::packet::track_event ? 1 : 0;
      return;
    }
    if (p.defaults) state.read_defaults(message(*p.defaults));
    state.read_interned(message(p.interned));
    if (p.kind == proto::packet::clock_snapshot)
      return clocks_.read_snapshot(message(p.body), p.sequence);
    // Whatever the packet is, its timestamp moves an incremental clock on.
    std::uint32_t const clock = p.clock != 0 ? p.clock : state.clock;
    std::optional<std::int64_t> const time_ns =
        p.stamp ? clocks_.convert(clock, p.sequence, *p.stamp) : std::nullopt;
    if (p.kind == proto::packet::track_event) return read_event(p, time_ns, state);
    read_other(p.kind, message(p.body), state);
  }

  void read_event(packet const& p, std::optional<std::int64_t> time_ns, sequence_state& state) {
    event_.read(message(p.body), state, *options_);
    if (event_.time_step_us) event_.time_us = state.time_us += *event_.time_step_us;
    if (event_.time_us)
      time_ns = clocks_.convert(proto::clock::monotonic, p.sequence, *event_.time_us * 1000);
    if (!time_ns) return void(++orphans_);
    maker_.take(event_, *time_ns, state);
  }

  void read_other(unsigned kind, message body, sequence_state& state) {
    track_table::track owner;
    switch (kind) {
      case proto::packet::track_descriptor: return tracks_.read_descriptor(body);
      case proto::packet::chrome_events: return header_.read_bundle(body);
      case proto::packet::trace_stats: return header_.read_stats(body);
      case proto::packet::old_process: return tracks_.read_process(body, owner);
      case proto::packet::old_thread:
        tracks_.read_thread(body, owner);
        state.pid = owner.pid;
        state.tid = owner.tid;
        while (body.next()) {
          if (body.id() == proto::thread::reference_time_us) state.time_us = body.number();
        }
        return;
      case proto::packet::ftrace_events: ++ftrace_; return;
      default: unread_ += holds_no_events(kind) ? 0U : 1U;
    }
  }

  event_sink* sink_;
  read_options const* options_;
  track_table tracks_;
  event_maker maker_;
  trace_clocks clocks_;
  perfetto_header header_;
  track_event event_;
  std::unordered_map<std::uint32_t, sequence_state> sequences_;
  std::uint64_t damaged_ = 0, first_damage_ = 0, orphans_ = 0, ftrace_ = 0, unread_ = 0;
  std::uint64_t packed_size_ = 0, unpacked_size_ = 0;
};

}  // namespace

void read_perfetto(byte_source& source, event_sink& sink, read_options const& options,
                   trace_notes& notes) {
  perfetto_reader(sink, options).run(source, notes);
}

}  // namespace tracelet::analysis
