// Walks the outline of a Chrome JSON file, and gives `chrome_reader` each event and each member
// beside the events. Past damage it goes on with the next event.

#include "analysis/import/formats.hpp"
#include "analysis/import/json/chrome_reader.hpp"
#include "analysis/import/json/read_ahead.hpp"

namespace tracelet::analysis {
namespace {

class json_reader {
 public:
  json_reader(byte_source& source, event_sink& sink, read_options const& options)
      : source_(&source), text_(source), needed_(options), reader_(sink, needed_) {}

  void run(trace_notes& notes) {
    enter();
    for (int c = next(','); c != json_text::end && !is_cut_; c = next(',')) {
      if (place_ == place::events) {
        read_events(c);
      } else if (place_ == place::members) {
        read_member(c);
      } else {
        read_behind_end(c);
      }
    }
    // The format lets a bare array stay open, for the sake of programs that cannot close it.
    if (place_ == place::events && may_stay_open_ && has_event_ && !is_cut_ &&
        !text_.has_blank_tail()) {
      if (!has_lines_) reader_.add_note(std::string(open_array_note));
      place_ = place::end;
    }
    bool const is_whole = place_ == place::end && !is_cut_;
    if (is_whole && !has_array_ && !has_damage_)
      refuse_at<not_a_trace>(0, R"(not a trace: the JSON object has no "traceEvents")");
    reader_.finish(!is_whole || source_->cut(), notes);
  }

 private:
  enum class place : std::uint8_t { members, events, end };

  struct fault {
    std::uint64_t offset;
    std::string_view cause;  // empty if the text ends too early
  };

  /// Moves to the next byte that is neither a space nor `skipped`, and returns it.
  int next(int skipped = ' ') {
    for (;; ++at_) {
      text_.release(at_);
      if (int const c = text_[at_]; c != skipped && !is_json_space(c)) return c;
    }
  }

  void enter() {
    if (text_.view(0, 3) == "\xEF\xBB\xBF") at_ = 3;
    std::string const start(cut_text(source_->block(), 16));
    int const first = next();
    if (first == json_text::end && source_->cut()) return;
    if (first == json_text::end) refuse_at(0, "the file is empty");
    ++at_;
    object_start_ = at_ - 1;
    if (first == '{') return;
    if (first != '[' && first != ',' && enters_next_line()) return;
    // MXNet starts each dump but its first with the comma behind the last one's events.
    if (first != '[' && (first != ',' || next() != '{')) {
      refuse_at(
          0,
          fmt::format(R"(not a trace in a known format: it starts with "{}", and not with [ or {{)",
                      start));
    }
    place_ = place::events;
    is_in_object_ = first == ',';
    has_array_ = may_stay_open_ = true;
  }

  void read_events(int c) {
    has_key_ = has_key_ || c == '{';
    if (c == ']') {
      ++at_;
      place_ = is_in_object_ ? place::members : place::end;
    } else if (c != '{') {
      if (!has_event_ && !is_in_object_ && !has_damage_)
        refuse_at<not_a_trace>(at_, "not a trace: an event must be a JSON object");
      recover({at_, "an event must be a JSON object"}, true);
    } else if (json_piece const* const many = has_event_ ? ahead_.events_at(at_) : nullptr) {
      deliver(*many);
    } else if (std::optional<fault> const found = parse_event(at_)) {
      recover(*found, true);
    } else {
      deliver(single_);
    }
  }

  void deliver(json_piece const& piece) {
    piece.for_each_event([this](chrome_event const& raw) { reader_.read_event(raw); });
    has_event_ = true;
    at_ = piece.parsed_end;
  }

  /// Puts the value into `single_`.
  std::optional<fault> cut_out(std::uint64_t start, value_extent const& extent) {
    if (!extent.is_whole()) return fault{extent.end, extent.fault};
    single_.assign(text_.view(start, extent.end - start), start);
    single_.tolerate();
    return std::nullopt;
  }

  /// A fault in an argument costs only that.
  std::optional<fault> parse_event(std::uint64_t start) {
    constexpr std::size_t most_bad_arguments = 100;
    value_extent const extent(text_, start, is_in_object_ ? 2 : 1);
    if (auto const found = cut_out(start, extent)) return found;
    std::map<std::uint64_t, std::uint64_t> dropped;  // their starts, and the places of their faults
    auto const drop = [&](fault const& found) {
      std::vector<std::uint64_t> const& bounds = extent.argument_bounds;
      auto const after = std::lower_bound(bounds.begin(), bounds.end(), found.offset);
      // With two stray quotes, what seems an argument may hold the next event.
      if (after == bounds.begin() || after == bounds.end() ||
          contains(text_.view(after[-1], *after - after[-1]), R"("ph")"))
        return false;
      single_.drop_member(after[-1], *after);
      dropped.try_emplace(after[-1], found.offset);
      return true;
    };
    for (auto const& [offset, cause] : extent.flaws) {
      if (!drop({offset, cause})) return fault{offset, cause};
    }
    for (std::size_t tries = 0; single_.parse_events(), single_.events.empty(); ++tries) {
      fault const found{single_.fault_offset(), single_.fault()};
      if (tries == most_bad_arguments || !drop(found)) return found;
    }
    std::string_view const phase = single_.events[0].ph;
    for (auto const& [from, at] : dropped) {
      std::string_view key = text_.view(from, at - from);
      take_until(key, '"');
      // A fault in one that is not needed is seldom seen, so any count of those would be wrong.
      if (phase == "X" ? needed_.has(take_until(key, '"')) : !phase.empty())
        reader_.skip_argument([&, place = at] { return text_.place(place); });
    }
    return std::nullopt;
  }

  void read_member(int c) {
    if (c == '}') {
      ++at_;
      place_ = place::end;
      return;
    }
    if (c != '"') return recover({at_, "a key is missing"}, false);
    value_extent const quoted(text_, at_, 1);
    if (!quoted.is_whole()) return recover({quoted.end, quoted.fault}, false);
    std::string const key(text_.view(at_ + 1, quoted.end - at_ - 2));
    at_ = quoted.end;
    has_key_ = true;
    if (int const colon = next(); colon != ':')
      return recover({at_, colon != json_text::end ? "a colon is missing" : ""}, false);
    ++at_;
    if (key == "ph" && may_be_lines()) return enter_lines();
    if (key != "traceEvents") return read_value(key);
    if (next() == json_text::end) return;
    if (next() != '[') refuse_at<not_a_trace>(at_, "not a trace: no array of events");
    ++at_;
    place_ = place::events;
    has_array_ = true;
  }

  /// Later, the first object's text may have been released.
  bool may_be_lines() const noexcept { return !has_array_ && at_ < limits::mebibyte; }

  /// The first object has turned out to be an event, or one of several, as in JSON Lines.
  void enter_lines() {
    at_ = object_start_;
    place_ = place::events;
    is_in_object_ = false;
    has_array_ = may_stay_open_ = has_lines_ = true;
  }

  /// For JSON Lines whose first is torn, or has lost its start.
  bool enters_next_line() {
    // Only in the first block, which a search for an image may need next.
    if (!may_be_lines() || source_->offset() != 0) return false;
    std::string_view line = source_->block().substr(object_start_);
    std::uint64_t const start = object_start_ + take_until(line, '\n').size() + 1;
    if (!line.starts_with("{\"") || parse_event(start) || single_.events[0].ph.empty() ||
        single_.events[0].ts.empty())
      return false;
    note_damage({object_start_, "the first line is torn"}, true);
    object_start_ = start;
    enter_lines();
    return true;
  }

  void read_value(std::string const& key) {
    bool const is_wanted = chrome_header::wants(key);
    bool const holds_events = chrome_header::holds_other_events(key);
    std::uint64_t const start = (next(), at_);
    if (!is_wanted && (holds_events || next() == '{' || next() == '[')) {
      // Those sections are often there, but empty.
      if (std::string_view const inner = trim(text_.view(start, 64).substr(next() >= 0 ? 1 : 0));
          holds_events && next() != 'n' && inner.find_first_of("\"]}") != 0)
        reader_.add_note(fmt::format(R"(the section "{}" is not read)", key));
      value_extent const skipped(text_, start, 1, false);
      at_ = skipped.end;
      if (!skipped.is_whole()) return recover({skipped.end, skipped.fault}, false);
      if (may_state_loss(key) && at_ - start < value_extent::small_size &&
          states_loss(key, parse_json_value(text_.view(start, at_ - start), 2).args()))
        reader_.mark_loss();
    } else if (auto const found = cut_out(start, value_extent(text_, start, 1))) {
      recover(*found, is_wanted);
    } else if (field_list const value = single_.parse_value(key); value.empty()) {
      recover({single_.fault_offset(), single_.fault()}, is_wanted);
    } else {
      if (is_wanted) reader_.read_header(value);
      at_ = single_.end;
    }
  }

  void read_behind_end(int c) {
    // A stray quote may have ended the array of events.
    if (has_damage_ || (has_array_ && c == '"')) return recover({at_, "text behind the end"}, true);
    if (c == 0) refuse_at(at_, "invalid JSON: a NUL byte");
    if (c == '{' && may_be_lines()) return enter_lines();
    if (has_array_) refuse_at(at_, "more text follows the end of the trace");
    refuse_at<not_a_trace>(at_, R"(not a trace: the JSON object has no "traceEvents")");
  }

  void note_damage(fault const& found, bool is_missed) {
    has_damage_ = true;
    reader_.skip_damage(found.offset, fmt::format("invalid JSON: {}", found.cause), is_missed,
                        [&] { return text_.place(found.offset); });
  }

  /// Moves from the start of a damaged value to the next event, or to a member that is wanted. That
  /// may lie before the fault, since a torn value can swallow what follows. Unless the value
  /// `is_missed`, the trace is still whole.
  void recover(fault damage, bool is_missed) {
    if (enters_next_line()) return;
    if (!damage.cause.empty() && !has_key_)
      refuse_at(damage.offset, fmt::format("invalid JSON: {}", damage.cause));
    if (!damage.cause.empty()) note_damage(damage, is_missed);
    int last = text_[at_];
    if (last != json_text::end) ++at_;
    for (int c = next(); c != json_text::end; last = c, ++at_, c = next()) {
      if (c == '"' && at_ >= damage.offset && is_at_trace_key()) {
        place_ = place::members;
        is_in_object_ = true;
        return;
      }
      // On the same line, an object behind a quote is text in the damaged event. Behind a colon it
      // may be a value of that.
      if (c != '{' || (last == '"' && !is_at_line_start()) || !has_array_ ||
          !trim(text_.view(at_ + 1, 256)).starts_with('"'))
        continue;
      std::optional<fault> const found = parse_event(at_);
      if (!found && !single_.events[0].ph.empty() &&
          (last != ':' || !single_.events[0].ts.empty())) {
        if (damage.cause.empty()) note_damage({at_, "an event breaks off"}, true);
        reader_.mark_incomplete();  // whatever the damage seemed to be, it was among the events
        place_ = place::events;
        return deliver(single_);
      }
      if (found && last != ':' && at_ >= damage.offset && !(damage = *found).cause.empty())
        note_damage(damage, true);
    }
    is_cut_ = damage.cause.empty() || (last != '}' && last != ']');
    place_ = place::end;
  }

  bool is_at_line_start() {
    std::size_t const size = std::min<std::uint64_t>(at_, json_text::context);
    std::string_view const before = text_.view(at_ - size, size);
    return contains(before.substr(before.find_last_not_of(" \t\r\n") + 1), "\n");
  }

  bool is_at_trace_key() {
    std::string_view rest = text_.view(at_ + 1, 64);
    std::string_view const key = take_until(rest, '"');
    return trim(rest).starts_with(':') && (key == "traceEvents" || chrome_header::wants(key) ||
                                           chrome_header::holds_other_events(key));
  }

  byte_source* source_;
  json_text text_;
  needed_keys needed_;
  chrome_reader reader_;
  json_piece single_{needed_};
  read_ahead ahead_{text_, needed_};
  std::uint64_t at_ = 0, object_start_ = 0;
  place place_ = place::members;
  bool has_key_ = false;  // until then, a fault means that this is no JSON
  bool is_in_object_ = true, may_stay_open_ = false, has_lines_ = false;
  bool has_array_ = false, has_event_ = false, has_damage_ = false, is_cut_ = false;
};

}  // namespace

void read_json(byte_source& source, event_sink& sink, read_options const& options,
               trace_notes& notes) {
  json_reader(source, sink, options).run(notes);
}

stored_event parse_json_value(std::string_view json, std::size_t depth) {
  needed_keys const all({});
  json_piece piece(all);
  piece.assign(fmt::format("[{}]", json), 0);  // so that all of it is looked at
  piece.tolerate();
  field_list const list = piece.parse_value({}, depth - 2);
  if (piece.parsed_end != piece.end || list.size() < 3 || list.size() > limits::event_values / 2 ||
      skip_value(list, 1) != list.size() - 1)
    return {};
  return stored_event(list.subspan(1, list.size() - 2));
}

}  // namespace tracelet::analysis
