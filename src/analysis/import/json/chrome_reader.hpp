#pragma once

#include <fmt/core.h>

#include <map>
#include <tracelet/analysis/read_options.hpp>
#include "analysis/base/limits.hpp"
#include "analysis/base/times.hpp"
#include "analysis/import/json/chrome_event.hpp"
#include "analysis/import/json/chrome_header.hpp"
#include "analysis/import/json/chrome_ids.hpp"
#include "analysis/import/json/stated_losses.hpp"
#include "analysis/import/span_pairing.hpp"
#include "analysis/import/thread_time.hpp"
#include "analysis/import/trace_losses.hpp"

namespace tracelet::analysis {

/// Turns the parsed values of a Chrome JSON file into the event stream.
class chrome_reader {
 public:
  chrome_reader(event_sink& sink, needed_keys const& needed)
      : sink_(&sink), needed_(&needed), threads_(sink) {}

  void read_header(field_list value) { header_.read(value); }

  void read_event(chrome_event const& raw) {
    start();
    std::uint64_t const offset = raw.offset;
    if (raw.ph.empty()) {
      // Some writers end with {} to avoid a trailing comma.
      if (raw.others.empty() && raw.args.empty() && raw.name.empty() && raw.ts.empty()) return;
      if (!any_phase_ && without_phase_.count == limits::events_without_phase)
        refuse_without_phase();
      return without_phase_.add(offset);
    }
    any_phase_ = true;
    if (raw.ph == "M") return read_metadata(raw);
    std::optional<event_kind> const kind = kind_of(raw.ph);
    if (!kind) return unknown_phase_.add(offset);
    auto const time_ns = parse_scaled(raw.ts, 3);
    auto const duration_ns = raw.ph == "X" ? parse_scaled(raw.dur, 3) : 0;
    if (!time_ns || *time_ns < limits::earliest_ns || *time_ns > limits::latest_ns)
      return skip_time(raw, raw.ts);
    if (duration_ns && *duration_ns < 0) return without_time_.add(offset);
    if (!duration_ns || *duration_ns > limits::latest_ns - *time_ns) return skip_time(raw, raw.dur);
    end_ns_ = std::max(end_ns_, *time_ns + *duration_ns);
    any_time_ = true;

    event& e = event_;
    e.kind = *kind;
    e.scope = event_scope::thread;
    e.pid = threads_.process(raw.pid);
    e.tid = *kind == event_kind::span || !raw.tid.empty() ? thread_of(e.pid, raw) : 0;
    e.site = raw.others.empty() ? 0 : parse_number<std::uint32_t>(raw.text(site_key)).value_or(0);
    e.name = raw.name;
    e.category = raw.cat;
    e.time_ns = *time_ns;
    e.duration_ns = *duration_ns;
    e.id = 0;
    e.args = raw.args;
    write(e, raw);
  }

  /// Counts something that cannot be read. `place` says where the first one is. Unless it
  /// `is_missed`, the trace is still whole.
  void skip_damage(std::uint64_t offset, std::string_view cause, bool is_missed,
                   auto const& place) {
    if (damaged_.count == 0) {
      first_cause_ = cause;
      first_place_ = place();
    }
    damaged_.add(offset);
    lacks_events_ = lacks_events_ || is_missed;
  }

  /// The trace is still whole.
  void skip_argument(auto const& place) {
    if (bad_arguments_++ == 0) first_bad_argument_ = place();
  }

  void mark_loss() noexcept { states_loss_ = true; }
  void mark_incomplete() noexcept { lacks_events_ = true; }

  void add_note(std::string note) {
    if (std::find(notes_.begin(), notes_.end(), note) == notes_.end())
      notes_.push_back(std::move(note));
  }

  void finish(bool truncated, trace_notes& notes) {
    if (!any_time_ && damaged_.count != 0) refuse_at(damaged_.first, first_cause_);
    if (!any_phase_ && without_phase_.count != 0) refuse_without_phase();
    start();
    notes.insert(notes.end(), notes_.begin(), notes_.end());
    note_count(notes,
               fmt::format("damaged events or values, left out (the first at {}: {})", first_place_,
                           without_suffix(first_cause_, ".")),
               damaged_.count);
    note_count(
        notes,
        fmt::format("arguments that are no JSON, left out (the first at {})", first_bad_argument_),
        bad_arguments_);
    if (lacks_events_) header_.add_detail({field_kind::boolean, damaged_key, 1});
    if (states_loss_) header_.add_detail(lost_events);
    thread_time_joiner joiner(*sink_);
    pairing_.finish(joiner, end_ns_, notes);
    without_phase_.note(notes, R"(events without a "ph")");
    unknown_phase_.note(notes, "events of other kinds, such as samples and object snapshots");
    without_time_.note(notes, R"(events with a missing "ts", or a missing or negative "dur")");
    if (without_time_.count != 0) {
      header_.add_detail({field_kind::boolean, left_out_key, 1});
    }
    if (truncated) header_.mark_truncated();
    sink_->finish(header_.info());
  }

 private:
  struct left_out {
    void add(std::uint64_t offset) noexcept {
      if (count == 0) first = offset;
      ++count;
    }
    void note(trace_notes& notes, std::string_view what) const {
      note_count(notes, fmt::format("{}, left out (the first at byte {})", what, first), count);
    }
    std::uint64_t count = 0, first = 0;
  };

  [[noreturn]] void refuse_without_phase() const {
    refuse_at<not_a_trace>(without_phase_.first, R"(not a trace: no event has a "ph")");
  }

  /// A time that is missing or not finite is no damage.
  void skip_time(chrome_event const& raw, std::string_view text) {
    auto const number = parse_real<long double>(text = trim(text));
    if (text.empty() || (number && !std::isfinite(*number))) return without_time_.add(raw.offset);
    skip_damage(raw.offset,
                fmt::format(R"(the event's time "{}" is {})", cut_text(text, 40),
                            number ? "out of range; times are in microseconds" : "not a number"),
                true, [&] { return fmt::format("byte {}", raw.offset); });
  }

  /// The "id", or else the one member of "id2".
  static std::string id_of(chrome_event const& raw, bool* is_local = nullptr) {
    field const* const id2 = find_field(raw.others, "id2");
    field_list const members =
        id2 != nullptr ? members_of(whole_value(raw.others, *id2)) : field_list();
    if (members.empty()) return std::string(raw.text("id"));
    if (is_local != nullptr) *is_local = members[0].key == "local";
    return value_text(members, members[0]);
  }

  /// The number that matches the parts of a flow or of an async span.
  static std::uint64_t matching_id(chrome_event const& raw, std::uint32_t pid) {
    bool is_local = false;
    std::string const id = id_of(raw, &is_local);
    std::string_view const scope = raw.text("scope");
    return event_id(id, (scope.empty() ? 0 : fingerprint(0, scope)) + (is_local ? pid + 1ULL : 0));
  }

  static std::optional<event_kind> kind_of(std::string_view phase) noexcept {
    switch (phase.size() == 1 ? phase[0] : '\0') {
      case 'X':
      case 'B':
      case 'E': return event_kind::span;
      case 'b':
      case 'e':
      case 'S':  // S, F, T and p are the old async phases
      case 'F': return event_kind::async_span;
      case 'n':
      case 'T':
      case 'p': return event_kind::async_instant;
      case 'i':
      case 'I':
      case 'R': return event_kind::instant;
      case 'C': return event_kind::counter;
      case 's': return event_kind::flow_start;
      case 't': return event_kind::flow_step;
      case 'f': return event_kind::flow_end;
      default: return std::nullopt;
    }
  }

  void start() {
    if (!std::exchange(started_, true)) sink_->start(header_.info());
  }

  /// ONNX Runtime puts the kernels of all streams on one thread, where they would seem to nest.
  std::uint32_t thread_of(std::uint32_t pid, chrome_event const& raw) {
    if (raw.tid != "-1" || raw.cat != "Kernel") return threads_.thread(pid, raw.tid);
    std::string const stream = member_text(raw.args, "stream");
    return threads_.thread(pid, stream.empty() ? "-1" : "stream " + stream);
  }

  void read_metadata(chrome_event const& raw) {
    if (raw.name == overflow_event) return mark_loss();
    bool const of_thread = raw.name == "thread_name";
    bool const is_label = raw.name == "process_labels";
    if (!of_thread && !is_label && raw.name != "process_name") return;
    std::string name = member_text(raw.args, is_label ? "labels" : "name");
    std::uint32_t const pid = threads_.process(raw.pid);
    if (!of_thread) {
      // PyTorch gives the host and each device the same name, and tells them apart by a label.
      auto& [given, label] = processes_[pid];
      if (is_label && name.empty()) return;
      (is_label ? label : given) = name;
      name = given.empty() || label.empty() ? given + label : fmt::format("{} ({})", given, label);
    }
    sink_->write({.kind = of_thread ? event_kind::thread_name : event_kind::process_name,
                  .pid = pid,
                  .tid = of_thread ? threads_.thread(pid, raw.tid) : 0,
                  .name = name});
  }

  void write(event& e, chrome_event const& raw) {
    if (e.kind == event_kind::counter) return write_counter(e, raw);
    if (e.kind == event_kind::instant) {
      if (raw.text("s") == "p") e.scope = event_scope::process;
      if (raw.text("s") == "g") e.scope = event_scope::global;
    } else if (e.kind != event_kind::span) {
      e.id = matching_id(raw, e.pid);
      if (e.kind == event_kind::flow_end && raw.text("bp") != "e") e.scope = event_scope::next_span;
    }
    if (!raw.others.empty()) {
      args_.assign(e.args.begin(), e.args.end());
      if (is_span(e) && raw.is_set("flow_in"))
        args_.push_back({field_kind::flow_in, {}, event_id(raw.text("bind_id"))});
      if (is_span(e) && raw.is_set("flow_out"))
        args_.push_back({field_kind::flow_out, {}, event_id(raw.text("bind_id"))});
      if (e.kind == event_kind::span || e.kind == event_kind::instant) {
        add_thread_time(raw.ph == "E" ? thread_end_key : thread_start_key, raw.text("tts"));
        add_thread_time(thread_length_key, raw.text("tdur"));
      }
      e.args = args_;
    }
    if (!is_span(e) || raw.ph == "X") return sink_->write(e);
    e.args = wanted(e.args);
    pairing_.add(e, raw.ph == "B" || raw.ph == "b" || raw.ph == "S");
  }

  void add_thread_time(std::string_view key, std::string_view text) {
    if (text.empty() || !needed_->has(key)) return;
    if (field const time = parse_field(key, text); time.is_number() && is_finite(time.as_real()))
      args_.push_back(time);
  }

  // Samples may be in quotes, and an id makes a counter of its own.
  void write_counter(event& e, chrome_event const& raw) {
    args_.clear();
    for_each_value(raw.args, [&](field_list value) {
      field const& f = value[0];
      field const sample = f.kind == field_kind::text ? parse_field(f.key, trim(f.text)) : f;
      if (sample.is_number()) args_.push_back(sample);
    });
    std::string const id = id_of(raw);
    std::string const name =
        id.empty() ? std::string(raw.name) : fmt::format("{}[{}]", raw.name, id);
    e.name = name;
    e.args = args_;
    sink_->write(e);
  }

  field_list wanted(field_list args) {
    wanted_.clear();
    for_each_value(args, [&](field_list value) {
      if (is_flow(value[0]) || needed_->has(value[0].key)) append(wanted_, value);
    });
    return wanted_;
  }

  event_sink* sink_;
  needed_keys const* needed_;
  chrome_header header_;
  thread_numbers threads_;
  std::map<std::uint32_t, std::pair<std::string, std::string>> processes_;  // names and labels
  span_pairing pairing_;
  event event_;  // clearing a new one for each takes a twentieth of the time
  std::vector<field> args_, wanted_;
  left_out without_phase_, unknown_phase_, without_time_, damaged_;
  std::string first_cause_, first_place_;  // of the damage
  std::string first_bad_argument_;
  std::uint64_t bad_arguments_ = 0;
  trace_notes notes_;
  std::int64_t end_ns_ = limits::earliest_ns;
  bool started_ = false, any_phase_ = false, any_time_ = false, lacks_events_ = false,
       states_loss_ = false;
};

}  // namespace tracelet::analysis
