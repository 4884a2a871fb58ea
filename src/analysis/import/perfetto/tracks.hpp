#pragma once

#include <fmt/core.h>

#include <deque>
#include <map>
#include <tracelet/format/viewer_rules.hpp>
#include <unordered_map>
#include "analysis/base/async_ids.hpp"
#include "analysis/base/forwarding_sink.hpp"

#include "analysis/import/perfetto/fields.hpp"

namespace tracelet::analysis {

/// Perfetto's tracks, and where each one's events belong. An event is passed on with its real
/// place. It comes with its track's number as its `tid`, and that of its writer's as its `pid`.
class track_table final : public forwarding_sink {
 public:
  struct track {
    std::uint64_t uuid = 0, parent = 0;
    std::string name = {};
    std::uint32_t pid = 0, tid = 0;
    bool is_described = false, is_process = false, is_thread = false, is_named = false;
    // Of a counter.
    bool is_incremental = false, is_thread_time = false;
    double multiplier = 1;
    std::string category = {};
  };

  using forwarding_sink::forwarding_sink;

  std::uint32_t number(std::uint64_t uuid) {
    auto const [known, is_new] = by_uuid_.try_emplace(uuid, tracks_.size());
    if (is_new) tracks_.push_back({.uuid = uuid, .is_described = uuid == 0});
    return known->second;
  }

  /// For an event that names a thread, and no track.
  std::uint32_t number_of_thread(std::uint32_t pid, std::uint32_t tid) {
    auto const [known, is_new] = by_thread_.try_emplace(thread_key(pid, tid), tracks_.size());
    if (is_new)
      tracks_.push_back({.pid = pid, .tid = tid, .is_described = true, .is_thread = true});
    return known->second;
  }

  track const& operator[](std::uint32_t number) const { return tracks_[number]; }

  void read_descriptor(message in) {
    track found{.is_described = true};
    while (in.next()) {
      switch (in.id()) {
        case proto::track::uuid: found.uuid = in.number(); break;
        case proto::track::parent_uuid: found.parent = in.number(); break;
        case proto::track::name:
        case proto::track::static_name:
        case proto::track::atrace_name: found.name = in.bytes(); break;
        case proto::track::process: read_process(in.inner(), found); break;
        case proto::track::thread: read_thread(in.inner(), found); break;
        case proto::track::counter: read_counter(in.inner(), found); break;
        default: break;
      }
    }
    track& known = tracks_[number(found.uuid)];
    if (found.name.empty()) found.name = known.name;
    known = std::move(found);
  }

  void read_process(message in, track& into) {
    std::string_view name;
    while (in.next()) {
      if (in.id() == proto::written::process::pid)
        into.pid = in.small();
      else if (in.id() == proto::written::process::name)
        name = in.bytes();
    }
    into.is_process = true;
    write_name({.kind = event_kind::process_name, .pid = into.pid, .name = name});
  }

  void read_thread(message in, track& into) {
    std::string_view name;
    while (in.next()) {
      if (in.id() == proto::thread::pid)
        into.pid = in.small();
      else if (in.id() == proto::thread::tid)
        into.tid = in.small();
      else if (in.id() == proto::thread::name)
        name = in.bytes();
    }
    into.is_thread = has_threads_ = true;
    write_name({.kind = event_kind::thread_name, .pid = into.pid, .tid = into.tid, .name = name});
  }

  /// Whether the track and all above it are described.
  bool is_known(std::uint32_t number) const {
    track const& owner = owner_of(tracks_[number]);
    return owner.is_described && (owner.is_thread || owner.is_process || owner.parent == 0);
  }

  std::uint32_t pid_of(std::uint32_t number) const { return owner_of(tracks_[number]).pid; }

  void write(event const& on_track) override {
    track& own = tracks_[on_track.tid];
    track const& owner = owner_of(own);
    event e = on_track;
    e.pid = owner.pid;
    e.tid = owner.tid;
    if (track const& writer = tracks_[on_track.pid];
        !owner.is_thread && writer.is_thread && writer.pid == e.pid)
      e.tid = writer.tid;
    bool const is_slice = e.kind == event_kind::span ||
                          (e.kind == event_kind::instant && e.scope == event_scope::thread);
    if (e.kind == event_kind::counter) {
      if (e.name.empty()) e.name = counter_name(on_track.tid);
      if (!own.category.empty()) e.category = own.category;
    } else if (main_track(own).is_thread) {
      // It is where it belongs.
    } else if (e.kind == event_kind::instant &&
               (own.is_process || own.uuid == 0 || own.name == "Global")) {
      e.scope = own.is_process ? event_scope::process : event_scope::global;
    } else if (!has_threads_ && !own.name.empty()) {
      e.tid = thread_for(own, on_track.tid);
    } else if (is_slice) {
      e.kind = e.kind == event_kind::span ? event_kind::async_span : event_kind::async_instant;
      e.id = track_id(number(main_track(own).uuid));
    }
    forwarding_sink::write(e);
  }

 private:
  static constexpr int deepest = 64;

  static void read_counter(message in, track& into) {
    namespace id = proto::counter;
    std::uint64_t type = 0, unit_number = 0;
    std::string_view unit;
    while (in.next()) {
      switch (in.id()) {
        case id::type: type = in.number(); break;
        case id::category:
          into.category.append(into.category.empty() ? "" : ",").append(in.bytes());
          break;
        case id::unit: unit_number = in.number(); break;
        case id::unit_name: unit = in.bytes(); break;
        case id::multiplier: into.multiplier = static_cast<double>(in.integer()); break;
        case id::is_incremental: into.is_incremental = in.number() != 0; break;
        default: break;
      }
    }
    into.is_thread_time = type == id::thread_time;
    if (type == id::thread_time || type == id::instructions) {
      if (into.name.empty())
        into.name = into.is_thread_time ? "thread_time" : "thread_instruction_count";
      unit_number = type;  // nanoseconds, or a count
    }
    if (unit_number - 1 < std::size(id::units)) unit = id::units[unit_number - 1];
    if (!unit.empty() && unit_of(into.category).empty())
      into.category += fmt::format("{}{}{}", into.category.empty() ? "" : ",", unit_prefix, unit);
  }

  track const* parent_of(track const& child) const {
    auto const parent = by_uuid_.find(child.parent);
    return child.parent != 0 && parent != by_uuid_.end() ? &tracks_[parent->second] : nullptr;
  }

  /// Our writer puts what partly overlaps on tracks under the one where it belongs.
  track const& main_track(track const& own) const {
    track const* const parent =
        !own.is_thread && own.name == "overlapping" ? parent_of(own) : nullptr;
    return parent != nullptr && !parent->is_process ? *parent : own;
  }

  /// Our counters are told apart by their process and name alone. So the name has those of the
  /// tracks above, and a number if that is not enough.
  std::string_view counter_name(std::uint32_t number) {
    std::string& name = counter_names_[number];
    if (!name.empty()) return name;
    track const* at = &tracks_[number];
    // Our writer puts the series behind the name, even where that says nothing.
    name = without_suffix(without_suffix(at->name, " value"), " ");
    if (std::size_t const half = name.size() / 2;
        name == fmt::format("{0} {0}", name.substr(0, half)))
      name.resize(half);
    if (name.empty()) name = "counter";
    for (int level = 0;
         level < deepest && !at->is_thread && (at = parent_of(*at)) != nullptr && !at->is_process;
         ++level) {
      std::string const above =
          at->is_thread ? fmt::format("thread {}", at->tid) : at->name.substr(0, 100);
      if (!above.empty()) name = fmt::format("{} {}", above, name);
    }
    if (unsigned const count = ++counters_named_[{pid_of(number), name}]; count > 1)
      name += fmt::format(" #{}", count);
    return name;
  }

  /// The nearest thread or process, or else the topmost that is known.
  track const& owner_of(track const& start) const {
    track const* at = &start;
    for (int level = 0; level < deepest && !at->is_thread && !at->is_process; ++level) {
      track const* const parent = parent_of(*at);
      if (parent == nullptr) break;
      at = parent;
    }
    return *at;
  }

  /// In a trace without threads, named tracks are the timelines that someone has made.
  std::uint32_t thread_for(track& own, std::uint32_t number) {
    if (!std::exchange(own.is_named, true))
      write_name({.kind = event_kind::thread_name,
                  .pid = pid_of(number),
                  .tid = first_invented_id + number,
                  .name = own.name});
    return first_invented_id + number;
  }

  /// Each sequence describes its tracks again and again.
  void write_name(event const& e) {
    std::string& last = names_[{e.kind, thread_key(e)}];
    if (e.name.empty() || e.name == last) return;
    last = e.name;
    forwarding_sink::write(e);
  }

  std::deque<track> tracks_;
  std::unordered_map<std::uint64_t, std::uint32_t> by_uuid_, by_thread_;
  std::map<std::pair<event_kind, std::uint64_t>, std::string> names_;
  std::unordered_map<std::uint32_t, std::string> counter_names_;
  std::map<std::pair<std::uint32_t, std::string>, unsigned> counters_named_;
  bool has_threads_ = false;
};

}  // namespace tracelet::analysis
