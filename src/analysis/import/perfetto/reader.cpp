// Takes the packets of a Perfetto trace out of the file and its compressed packets, and gives each
// to the reader of its machine.

#include <fmt/core.h>

#include "analysis/import/bytes/unpacking.hpp"
#include "analysis/import/formats.hpp"
#include "analysis/import/perfetto/machine.hpp"
#include "analysis/import/perfetto/machine_ids.hpp"
#include "analysis/import/perfetto/metadata.hpp"
#include "analysis/import/perfetto/packet_source.hpp"
#include "analysis/import/trace_losses.hpp"

namespace tracelet::analysis {
namespace {

class perfetto_reader {
 public:
  perfetto_reader(byte_source& source, event_sink& sink, read_options const& options)
      : source_(&source), sink_(&sink), options_(&options), host_(sink, options, counts_) {}

  void run(trace_notes& notes) {
    packet_source packets(*source_);
    std::optional<std::string_view> next = packets.next();
    if (!next || next->empty() || !is_packet(*next))
      refuse_at(0,
                "not a trace in a known format, or a Perfetto trace that is damaged in its "
                "first packet");
    // Our writer starts with the details.
    if (packet(*next).kind == proto::packet::chrome_events) {
      read_or_count(*next);
      next = packets.next();
    }
    sink_->start(header_.outline());
    for (; next; next = packets.next()) {
      offset_ = packets.start();
      read_or_count(*next);
    }
    finish(host_, notes);
    for (auto& [id, guest] : guests_) finish(guest.reader, notes);

    if (!packets.fault().empty())
      notes.push_back(
          fmt::format("reading stopped at byte {}: {}", packets.start(), packets.fault()));
    add_notes(notes);
    std::vector<field> lacks;
    if (damaged_ + counts_.without_state + counts_.without_clock != 0)
      lacks.push_back({field_kind::boolean, damaged_key, 1});
    if (counts_.has_gap) lacks.push_back(lost_events);
    trace_info info = header_.finish(host_.base_time_ns(), lacks);
    info.truncated = info.truncated || !packets.fault().empty() || source_->cut();
    sink_->finish(info);
  }

 private:
  struct guest_machine {
    guest_machine(perfetto_reader& of, std::uint32_t id)
        : ids(*of.sink_, id, of.spare_pid_), reader(ids, *of.options_, of.counts_) {}

    machine_ids ids;
    machine_reader reader;
  };

  static bool is_packet(std::string_view bytes) {
    try {
      packet const parsed(bytes);
      return true;
    } catch (protozero::exception const&) {
      return false;
    }
  }

  void read_or_count(std::string_view bytes, bool was_packed = false) {
    try {
      packet const p(bytes);
      if ((p.kind == proto::packet::compressed || p.kind == proto::packet::zstd_compressed) &&
          !was_packed)
        return read_packed(p.body);
      if (p.kind == proto::packet::chrome_events) header_.read_bundle(message(p.body));
      if (p.kind == proto::packet::trace_stats) header_.read_stats(message(p.body));
      machine(p.machine).read(p);
    } catch (protozero::exception const&) {
      count_damage();
    }
  }

  void read_packed(std::string_view bytes) {
    try {
      decompress_part(bytes, *source_, [this](byte_source& plain) {
        packet_source packets(plain);
        while (auto const next = packets.next()) read_or_count(*next, true);
        if (plain.cut() || !packets.fault().empty()) count_damage();
      });
    } catch (damaged_data const&) {
      count_damage();
    }
  }

  void count_damage() noexcept {
    if (damaged_++ == 0) first_damage_ = offset_;
  }

  machine_reader& machine(std::uint32_t id) {
    if (id == 0) return host_;
    if (guests_.size() == limits::machines && !guests_.contains(id))
      refuse_at(offset_,
                fmt::format("the trace has more than the limit of {} machines", limits::machines));
    return guests_.try_emplace(id, *this, id).first->second.reader;
  }

  void finish(machine_reader& reader, trace_notes& notes) {
    reader.resume([this](std::string_view bytes) { read_or_count(bytes, true); });
    reader.finish(header_.is_continued(), notes);
  }

  void add_notes(trace_notes& notes) const {
    note_count(notes,
               fmt::format("damaged packets, left out (the first at byte {})", first_damage_),
               damaged_);
    note_count(notes, "events whose interned data was lost, left out", counts_.without_state);
    note_count(notes,
               "events without a time on the trace's clock, or on one that is tied to it, left out",
               counts_.without_clock);
    note_count(notes, "ftrace packets, which are not read", counts_.ftrace);
    note_count(notes,
               "packets of other kinds, such as samples and memory dumps, which are not read",
               counts_.unread);
  }

  byte_source* source_;
  event_sink* sink_;
  read_options const* options_;
  packet_counts counts_;
  machine_reader host_;
  std::map<std::uint32_t, guest_machine> guests_;
  std::uint32_t spare_pid_ = first_invented_id;
  perfetto_header header_;
  std::uint64_t offset_ = 0, damaged_ = 0, first_damage_ = 0;
};

}  // namespace

void read_perfetto(byte_source& source, event_sink& sink, read_options const& options,
                   trace_notes& notes) {
  perfetto_reader(source, sink, options).run(notes);
}

}  // namespace tracelet::analysis
