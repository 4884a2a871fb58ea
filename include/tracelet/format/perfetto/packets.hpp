#pragma once

#include <cstdint>
#include <string_view>
#include <tracelet/base/intern_table.hpp>
#include <tracelet/format/digest.hpp>
#include <tracelet/format/perfetto/protobuf.hpp>
#include <tracelet/format/perfetto/schema.hpp>
#include <tracelet/format/viewer_rules.hpp>
#include <tracelet/output/byte_sink.hpp>
#include <utility>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// Frames Perfetto's packets, and keeps the state that they rely on: tracks and sequences.
///
/// Each lane of each thread has a sequence, which supplies its track by default, its own clock for
/// deltas, and its interned strings. Track ids are hashes, so all this can be forgotten and
/// declared again when it has grown too large.
class perfetto_packets {
 public:
  /// Lanes 0 and `late_lane` are both the thread's own track, with a clock each because what is
  /// held back goes through the same times again. Higher lanes are extra tracks under the thread.
  static constexpr std::uint64_t late_lane = 1;

  struct name_iids {
    std::uint64_t name, category;  // 0 for no category
  };

  perfetto_packets(byte_sink& sink, scratch& memory) noexcept
      : sink_(&sink), out_(memory), interned_(memory), table_(memory), sequences_(memory) {}

  protobuf& out() noexcept { return out_; }

  /// Chooses the sequence for what follows. Call it before each event.
  void select(std::uint64_t thread, std::uint64_t lane) {
    if (out_.view().size() >= batch_size) send();
    if (table_.weight() > table_limit) forget();
    if (current_.id == 0 || thread != current_.thread || lane != current_.lane) {
      switch_to(thread, lane);
    }
  }

  /// Starts a packet and the TrackEvent in it. Perfetto drops negative times, so they become 0.
  TRACELET_DETAIL_NOINLINE void open_event(std::int64_t time_ns) noexcept {
    namespace packet = perfetto_schema::packet;
    std::uint64_t const time = time_ns < 0 ? 0 : static_cast<std::uint64_t>(time_ns);
    open_packet();
    if (time >= current_.time) {
      out_.number(packet::timestamp, time - current_.time);
      current_.time = time;
    } else {  // an incremental clock cannot go back
      out_.number(packet::timestamp, time);
      out_.number(packet::clock_id, perfetto_schema::clock::boot_time);
    }
    body_ = out_.open(packet::track_event);
  }

  TRACELET_DETAIL_NOINLINE void close_event() noexcept {
    namespace packet = perfetto_schema::packet;
    out_.close(body_);
    if (!interned_.view().empty()) {
      std::size_t const data = out_.open(packet::interned_data);
      out_.append(interned_.view());
      out_.close(data);
      interned_.clear();
    }
    if (used_iids_) out_.number(packet::sequence_flags, packet::needs_state);
    used_iids_ = false;
    out_.close(packet_);
  }

  /// Writes a whole event that has only a type and, unless they are 0, names. Nearly all are such,
  /// and this is far quicker. Returns false if the event needs `open_event` after all.
  bool short_event(std::int64_t time_ns, unsigned type, name_iids iids) noexcept {
    namespace schema = perfetto_schema;
    auto const time = static_cast<std::uint64_t>(time_ns);
    if (time_ns < 0 || time < current_.time || !interned_.view().empty()) return false;
    char* at = out_.reserve();
    if (at == nullptr) return true;
    char* const packet = protobuf::put_open(at, schema::trace::packet);
    at = protobuf::put_number(packet, schema::packet::sequence_id, current_.id);
    at = protobuf::put_number(at, schema::packet::timestamp, time - current_.time);
    if (used_iids_) {
      at = protobuf::put_number(at, schema::packet::sequence_flags, schema::packet::needs_state);
    }
    char* const body = protobuf::put_open(at, schema::packet::track_event);
    at = protobuf::put_number(body, schema::track_event::type, type);
    if (iids.name != 0) at = protobuf::put_number(at, schema::track_event::name_iid, iids.name);
    if (iids.category != 0) {
      at = protobuf::put_number(at, schema::track_event::category_iid, iids.category);
    }
    protobuf::put_length(body, at);
    protobuf::put_length(packet, at);
    out_.commit(at);
    current_.time = time;
    used_iids_ = false;
    return true;
  }

  name_iids iids_of(event const& e) noexcept {
    used_iids_ = true;
    if (e.name_id == 0) return intern_names(e);
    std::uint64_t const key = entry_key(0) | e.name_id;
    if (std::uint64_t const both = table_.at(key)) return {both >> 32, both & 0xFFFFFFFF};
    name_iids const iids = intern_names(e);
    table_.at(key) = iids.name << 32 | iids.category;
    return iids;
  }

  /// `kind` is a field of InternedData.
  TRACELET_DETAIL_NOINLINE std::uint64_t iid_of(unsigned kind, std::string_view text) noexcept {
    used_iids_ = true;
    std::uint64_t& iid = table_.at(entry_key(kind), text);
    if (iid != 0) return iid;
    iid = ++current_.iid_counts[kind - 1];
    std::size_t const entry = interned_.open(kind);
    interned_.number(perfetto_schema::interned::iid, iid);
    interned_.text(perfetto_schema::interned::text, text);
    interned_.close(entry);
    return iid;
  }

  /// Returns the track of the selected thread's process. A name that is given is written.
  TRACELET_DETAIL_COLD std::uint64_t process_track(
      std::string_view const* name = nullptr) noexcept {
    std::uint64_t const uuid = digest().add("process").add(current_.thread >> 32).value;
    if (!is_first_use(uuid) && name == nullptr) return uuid;
    open_track(uuid, 0);
    std::size_t const process = out_.open(perfetto_schema::track::process);
    out_.number(perfetto_schema::process::pid, current_.thread >> 32);
    if (name != nullptr) out_.text(perfetto_schema::process::name, *name);
    out_.close(process);
    close_packet();
    return uuid;
  }

  TRACELET_DETAIL_COLD std::uint64_t thread_track(std::string_view const* name = nullptr) noexcept {
    std::uint64_t const uuid = digest().add("thread").add(current_.thread).value;
    if (!is_first_use(uuid) && name == nullptr) return uuid;
    open_track(uuid, process_track());
    std::size_t const thread = out_.open(perfetto_schema::track::thread);
    out_.number(perfetto_schema::thread::pid, current_.thread >> 32);
    out_.number(perfetto_schema::thread::tid, current_.thread & 0xFFFFFFFF);
    if (name != nullptr) out_.text(perfetto_schema::thread::name, *name);
    out_.close(thread);
    close_packet();
    return uuid;
  }

  /// Returns the track that `which` picks among those under `parent`, which is 0 for the top. With
  /// a `series`, it is the track of a counter in that `category`, named after both.
  TRACELET_DETAIL_NOINLINE std::uint64_t named_track(std::uint64_t parent, std::uint64_t which,
                                                     std::string_view name,
                                                     std::string_view const* series = nullptr,
                                                     std::string_view category = {}) noexcept {
    digest uuid;
    uuid.add(parent).add(which).add(name);
    if (series != nullptr) uuid.add(*series);
    if (!is_first_use(uuid.value)) return uuid.value;
    open_track(uuid.value, parent);
    std::size_t const text = out_.open(perfetto_schema::track::name);
    out_.append_text(name);
    if (series != nullptr) {
      out_.append(" ");
      out_.append_text(*series);
    }
    out_.close(text);
    if (series != nullptr) describe_counter(category);
    close_packet();
    return uuid.value;
  }

  TRACELET_DETAIL_COLD void send() {
    if (!out_.view().empty()) sink_->write(out_.view());
    out_.clear();
  }

 private:
  static constexpr std::size_t batch_size = 64 * 1024;
  static constexpr std::size_t table_limit = 4U << 20;

  struct sequence {
    std::uint64_t thread, lane, time;
    std::uint32_t id, index, iid_counts[3];
  };

  std::uint64_t entry_key(unsigned kind) const noexcept {
    return (std::uint64_t{current_.index} << 2 | kind) << 32;
  }

  TRACELET_DETAIL_NOINLINE name_iids intern_names(event const& e) noexcept {
    namespace interned = perfetto_schema::interned;
    return {iid_of(interned::event_names, e.name),
            e.category.empty() ? 0 : iid_of(interned::categories, e.category)};
  }

  bool is_first_use(std::uint64_t uuid) noexcept {
    return std::exchange(table_.at(uuid), std::uint64_t{1}) == 0;
  }

  void open_packet() noexcept {
    packet_ = out_.open(perfetto_schema::trace::packet);
    out_.number(perfetto_schema::packet::sequence_id, current_.id);
  }

  TRACELET_DETAIL_COLD void open_track(std::uint64_t uuid, std::uint64_t parent) noexcept {
    open_packet();
    body_ = out_.open(perfetto_schema::packet::track_descriptor);
    out_.number(perfetto_schema::track::uuid, uuid);
    if (parent != 0) out_.number(perfetto_schema::track::parent_uuid, parent);
  }

  TRACELET_DETAIL_COLD void describe_counter(std::string_view category) noexcept {
    namespace counter = perfetto_schema::counter;
    std::size_t const body = out_.open(perfetto_schema::track::counter);
    if (!category.empty()) out_.text(counter::category, category);
    std::string_view const unit = unit_of(category);
    unsigned number = 0;
    for (char const* const known : counter::units) {
      ++number;
      if (unit == known) out_.number(counter::unit, number);
    }
    if (!unit.empty()) out_.text(counter::unit_name, unit);
    out_.close(body);
  }

  void close_packet() noexcept {
    out_.close(body_);
    out_.close(packet_);
  }

  TRACELET_DETAIL_COLD void forget() noexcept {
    table_.clear();
    sequences_.clear();
    current_ = {};
  }

  TRACELET_DETAIL_NOINLINE void switch_to(std::uint64_t thread, std::uint64_t lane) noexcept {
    if (current_.index < sequences_.size()) sequences_[current_.index] = current_;
    std::uint64_t& known = table_.at(digest().add(thread).add(lane).value);
    if (known != 0) {
      current_ = sequences_[static_cast<std::size_t>(known - 1)];
      return;
    }
    // Ids are never used again, because a sequence's clock cannot be set back.
    current_ = {thread, lane, 0, ++last_id_, static_cast<std::uint32_t>(sequences_.size()), {}};
    if (sequences_.push(current_)) known = sequences_.size();
    declare_sequence();
  }

  TRACELET_DETAIL_COLD void declare_sequence() noexcept {
    namespace schema = perfetto_schema;
    std::uint64_t track = thread_track();
    if (current_.lane > late_lane) track = named_track(track, current_.lane, "overlapping");

    open_packet();
    out_.number(schema::packet::sequence_flags, schema::packet::state_cleared);
    body_ = out_.open(schema::packet::defaults);
    out_.number(schema::defaults::clock_id, schema::clock::first_private);
    std::size_t const event_defaults = out_.open(schema::defaults::track_event);
    out_.number(schema::track_event::track_uuid, track);
    out_.close(event_defaults);
    close_packet();

    open_packet();
    body_ = out_.open(schema::packet::clock_snapshot);
    declare_clock(schema::clock::boot_time);
    declare_clock(schema::clock::first_private);
    close_packet();
  }

  TRACELET_DETAIL_COLD void declare_clock(unsigned id) noexcept {
    namespace clock = perfetto_schema::clock;
    std::size_t const entry = out_.open(perfetto_schema::clock_snapshot::clocks);
    out_.number(clock::id, id);
    out_.number(clock::timestamp, 0);
    if (id == clock::first_private) out_.number(clock::is_incremental, 1);
    out_.close(entry);
  }

  byte_sink* sink_;
  protobuf out_, interned_;
  intern_table table_;
  buffer<sequence> sequences_;
  sequence current_{};
  std::uint32_t last_id_ = 0;
  std::size_t packet_ = 0, body_ = 0;  // the open packet, and the message in it
  bool used_iids_ = false;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
