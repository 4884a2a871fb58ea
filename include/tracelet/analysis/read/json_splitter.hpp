#pragma once

#include <rapidjson/encodedstream.h>
#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>

#include <memory>
#include <string_view>
#include <tracelet/analysis/limits.hpp>
#include <tracelet/analysis/read/chrome_reader.hpp>
#include <tracelet/analysis/read/json_recovery.hpp>
#include <tracelet/analysis/read/json_stream.hpp>
#include <tracelet/analysis/read/numbers.hpp>
#include <tracelet/analysis/read/reader_parts.hpp>
#include <vector>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// Parses Chrome JSON and gives a `chrome_reader` one event, or one top-level member, at a time.
/// Past a syntax error it starts the same parser again at the next event.
class json_splitter : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, json_splitter> {
 public:
  json_splitter(byte_source& source, chrome_reader& reader, reader_parts const& parts)
      : source_(&source),
        reader_(&reader),
        stream_(source),
        run_parser_(parts.make_run_parser != nullptr ? parts.make_run_parser() : nullptr) {}

  /// Returns false if the text stopped short of its end.
  bool parse() {
    std::string_view const start = source_->block();
    // Windows PowerShell saves as UTF-16.
    if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF")) {
      rapidjson::AutoUTFInputStream<unsigned, json_stream> wide(stream_);
      return *parse_from<rapidjson::AutoUTF<unsigned>, rapidjson::kParseNoFlags>(wide);
    }
    if (start.starts_with("\xEF\xBB\xBF")) {
      for (int i = 0; i < 3; ++i) stream_.Take();
    }
    SkipWhitespace(stream_);
    // MXNet starts each dump but its first with the comma behind the last one's events.
    if (stream_.Peek() == ',') {
      stream_.Take();
      SkipWhitespace(stream_);
      if (stream_.Peek() != '{') refuse_at(0, {cause_of({})});
      stream_.insert(std::string(events_start));
      is_array_ = true;
    }
    can_recover_ = true;
    for (;;) {
      if (auto const is_whole = parse_from<rapidjson::UTF8<>, rapidjson::kParseInsituFlag>(stream_))
        return *is_whole;
      json_recovery recovery(stream_);
      std::optional<json_recovery::restart> const found = recovery.find(found_events_);
      if (!found) return recovery.has_closed();
      restart(*found);
    }
  }

  // RapidJSON's handler.
  bool Null() { return add(field_kind::null); }
  bool Bool(bool value) { return add(field_kind::boolean, {}, value ? 1 : 0); }
  bool String(char const* text, unsigned size, bool copy) {
    return add(field_kind::text, copy ? stream_.keep({text, size}) : stream_.last_string());
  }
  bool RawNumber(char const* text, unsigned size, bool copy) {
    if (size > limits::number_bytes) {
      refuse_at(stream_.Tell(), {"a number is longer than the limit of ",
                                 decimal(limits::number_bytes), " digits"});
    }
    if (skipping()) return true;
    std::string_view const digits = copy ? std::string_view(text, size) : stream_.last_bytes(size);
    // Times and ids are read later, from their digits, as if they had been in quotes.
    bool const event_member = events_depth_ != 0 && depth_ == events_depth_ + 1;
    if (collecting() && !event_member) {
      field const number = parse_field({}, digits);
      if (number.is_number()) return add(number.kind, {}, number.bits);
    }
    return add(field_kind::text, stream_.keep(digits));
  }
  bool Key(char const* text, unsigned size, bool copy) {
    has_key_ = true;
    key_ = copy ? stream_.keep({text, size}) : stream_.last_string();
    return true;
  }
  bool StartObject() { return open(field_kind::object); }
  bool StartArray() { return open(field_kind::array); }
  bool EndObject(unsigned /*count*/) { return close(); }
  bool EndArray(unsigned /*count*/) { return close(); }

 private:
  static constexpr std::string_view events_start = R"({"traceEvents":[)";
  static constexpr char const* not_an_event = "an event must be a JSON object";

  /// Whether the text was whole, or nothing if it is damaged here.
  template <class Encoding, unsigned Mode, class Stream>
  std::optional<bool> parse_from(Stream& in) {
    constexpr unsigned flags = Mode | rapidjson::kParseNumbersAsStringsFlag |
                               rapidjson::kParseTrailingCommasFlag | rapidjson::kParseNanAndInfFlag;
    rapidjson::GenericReader<Encoding, rapidjson::UTF8<>> parser;
    rapidjson::ParseResult const result = parser.template Parse<flags>(in, *this);
    // The parser stops at any NUL. A crash can leave a file's tail as NULs; all else is damage.
    std::size_t const stop = stream_.Tell();
    while (in.Peek() == 0 && !stream_.ended()) in.Take();
    bool const at_end = in.Peek() == 0;
    if (at_end && result.Code() == rapidjson::kParseErrorDocumentEmpty && !source_->cut()) {
      refuse_at(0, {"the file is empty"});
    }
    if (!at_end) {
      // A stray quote may have ended the array of events.
      bool const goes_on = depth_ != 0 || has_restarted_ || (found_events_ && in.Peek() == '"');
      bool const is_damage = can_recover_ && has_key_ && goes_on;
      bool const is_stray = std::exchange(is_stray_, false);
      if (result.Code() == rapidjson::kParseErrorTermination && (!is_stray || is_unsure_))
        return std::nullopt;
      std::string const cause =
          stream_.Tell() != stop ? "invalid JSON: a NUL byte" : cause_of(result);
      std::size_t const offset = stream_.Tell() != stop ? stop : result.Offset();
      if (!is_damage) refuse_at(offset, {cause});
      // A value beside the events, such as the trace's path, is not missed.
      bool const is_missed = depth_ != 1 || events_depth_ != 0 || chrome_header::wants(key_);
      reader_->skip_damage(offset, cause, is_missed, [this] {
        std::string near(stream_.before(30));
        near.erase(0, near.rfind('\n') + 1);
        near += stream_.after(10);
        return join({"line ", decimal(stream_.line()), ", near `",
                     trim(near.substr(0, near.find('\n'))), "`"});
      });
      return std::nullopt;
    }
    if (!result.IsError() && !found_events_) {
      refuse_at(0, {R"(not a trace: the JSON object has no "traceEvents")"});
    }
    // The format lets a bare array stay open, for the sake of programs that cannot close it.
    bool const is_open_array = is_array_ && result.IsError() && depth_ == events_depth_ &&
                               !collecting() && stream_.Tell() == stop && has_key_;
    if (is_open_array)
      reader_->add_note(R"(the array of events has no "]", which the format allows)");
    return !result.IsError() || is_open_array;
  }

  void restart(json_recovery::restart const& at) {
    clear();
    depth_ = events_depth_ = 0;
    skipped_depth_ = SIZE_MAX;
    is_unsure_ = at.is_of_event;
    has_restarted_ = true;
    std::string_view const array = !at.is_of_event ? "" : is_array_ ? "[" : events_start;
    stream_.insert(join({array, "{\"", at.key, "\":"}));
  }

  std::string cause_of(rapidjson::ParseResult result) const {
    if (result.Code() == rapidjson::kParseErrorTermination) return not_an_event;
    if (result.Code() == rapidjson::kParseErrorDocumentRootNotSingular) {
      return found_events_ ? "more text follows the end of the trace"
                           : "the events must be in one JSON array";
    }
    // RapidJSON 1.1.0 calls this a bad escape.
    if (result.Code() == rapidjson::kParseErrorStringEscapeInvalid &&
        static_cast<unsigned char>(stream_.Peek()) < ' ') {
      return "invalid JSON: a control character in a string";
    }
    if (depth_ != 0) return join({"invalid JSON: ", rapidjson::GetParseError_En(result.Code())});
    return join({"not a trace in a known format: it starts with \"", cut_text(source_->block(), 16),
                 "\", and not with [ or {"});
  }

  bool collecting() const noexcept { return !fields_.empty(); }
  bool skipping() const noexcept { return depth_ >= skipped_depth_; }

  bool add(field_kind kind, std::string_view text = {}, std::uint64_t bits = 0) {
    if (skipping()) return true;
    if (!collecting() && events_depth_ != 0 && kind != field_kind::object && can_recover_ &&
        has_key_) {
      is_stray_ = true;
      return false;
    }
    if (!collecting() && !starts_value(kind)) {
      note_section(text);
      return clear();
    }
    if (fields_.size() == limits::event_values) {
      refuse_at(value_offset_,
                {"an event has more than the limit of ", decimal(limits::event_values), " values"});
    }
    fields_.push_back({kind, key_, bits, text});
    key_ = {};
    bool const is_complete = depth_ == value_depth_ && !is_group(fields_.back());
    return is_complete ? deliver() : true;
  }

  /// Decides about a value outside of any that is being collected.
  bool starts_value(field_kind kind) {
    value_depth_ = depth_;
    value_offset_ = stream_.Tell() - 1;
    if (events_depth_ != 0) {
      if (kind != field_kind::object)
        refuse_at(value_offset_, {has_key_ ? "" : "not a trace: ", not_an_event});
      return true;
    }
    if (depth_ == 0 ? kind != field_kind::object : depth_ == 1 && key_ == "traceEvents") {
      if (kind != field_kind::array) refuse_at(value_offset_, {"not a trace: no array of events"});
      is_array_ = is_array_ || depth_ == 0;
      events_depth_ = depth_ + 1;
      found_events_ = true;
      return false;
    }
    return depth_ == 1 && chrome_header::wants(key_);
  }

  /// Some sections beside "traceEvents" hold events of other kinds. They are often there, but
  /// empty.
  void note_section(std::string_view text) {
    if (depth_ == 1) section_ = chrome_header::holds_other_events(key_) ? key_ : "";
    if (section_.empty() || (depth_ == 1 && text.empty())) return;
    reader_->add_note(join({"the section \"", section_, "\" is not read"}));
    section_.clear();
  }

  bool open(field_kind kind) {
    // Nested arguments, such as shapes, are half of a profile's values and are seldom needed.
    bool const is_argument = events_depth_ != 0 && depth_ == events_depth_ + 2;
    if (is_argument && !reader_->needs_arg(key_)) {
      skipped_depth_ = depth_ + 1;
    } else if (!add(kind)) {
      return false;
    }
    ++depth_;
    if (depth_ > limits::json_depth) {
      refuse_at(stream_.Tell(),
                {"JSON is nested past the limit of ", decimal(limits::json_depth), " levels"});
    }
    return true;
  }

  bool close() {
    if (skipping()) {
      if (depth_ == skipped_depth_) skipped_depth_ = SIZE_MAX;
      --depth_;
      return true;
    }
    if (depth_ == events_depth_) events_depth_ = 0;
    --depth_;
    return collecting() ? add(field_kind::close) : clear();
  }

  bool deliver() {
    if (events_depth_ != 0) {
      if (std::exchange(is_unsure_, false)) {
        if (find_field(members_of(fields_), "ph") == nullptr) return false;
        reader_->mark_incomplete();  // whatever the damage seemed to be, it was among the events
      }
      reader_->read_event(members_of(fields_), value_offset_);
      clear();
      take_short_cut();
    } else {
      reader_->read_header(fields_);
    }
    return clear();
  }

  /// RapidJSON never learns of the events that this takes. Once for each block keeps the time
  /// linear.
  void take_short_cut() {
    if (run_parser_ == nullptr || !can_recover_ ||
        std::exchange(tried_block_, source_->offset()) == source_->offset())
      return;
    stream_.skip(run_parser_->parse(stream_.after(SIZE_MAX), stream_.Tell(), *reader_));
  }

  /// Returns true, which tells RapidJSON to go on.
  bool clear() noexcept {
    fields_.clear();
    key_ = {};
    stream_.forget();
    return true;
  }

  byte_source* source_;
  chrome_reader* reader_;
  std::uint64_t value_offset_ = 0;
  json_stream stream_;
  std::unique_ptr<event_run_parser> run_parser_;
  std::uint64_t tried_block_ = UINT64_MAX;
  std::size_t depth_ = 0, value_depth_ = 0;
  std::size_t events_depth_ = 0;          // of the events, while their array is open
  std::size_t skipped_depth_ = SIZE_MAX;  // of the members of a group that is not needed
  bool found_events_ = false, is_array_ = false, has_key_ = false;
  bool can_recover_ = false, has_restarted_ = false;
  bool is_unsure_ = false;  // whether the object that parsing started again at is an event
  bool is_stray_ = false;   // parsing was stopped at a value among the events that is no object
  std::string section_;
  std::vector<field> fields_;
  std::string_view key_;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
