#pragma once

#include <simdjson.h>

#include "analysis/base/numbers.hpp"
#include "analysis/import/json/chrome_event.hpp"
#include "analysis/import/json/value_extent.hpp"

namespace tracelet::analysis {

/// A copy of some JSON, and what simdjson makes of it. The results last until the next `assign`.
class json_piece {
 public:
  explicit json_piece(needed_keys const& needed) noexcept : needed_(&needed) {}

  /// `text` is values between commas, from `offset` in its file. The last may be incomplete.
  void assign(std::string_view text, std::uint64_t offset) {
    start = offset;
    end = offset + text.size();
    text_.assign(1, '[').append(text).append(1, ']').append(simdjson::SIMDJSON_PADDING, ' ');
    original_.clear();
  }

  /// Hides from simdjson what it would refuse, and real files have: bytes that are no UTF-8,
  /// trailing commas, and values with only a space or a line's end between. Strings keep their
  /// bytes.
  void tolerate() {
    original_ = text_;
    char* last = text_.data();  // the last token's start
    std::ptrdiff_t depth = 0;
    bool is_in_string = false, is_escaped = false;
    for (char& c : std::span(text_).subspan(1, end - start)) {
      if (static_cast<unsigned char>(c) >= 0x80) c = '?';
      if (is_in_string) {
        is_in_string = c != '"' || is_escaped;
        is_escaped = c == '\\' && !is_escaped;
      } else if (!is_json_space(c)) {
        bool const closes = c == '}' || c == ']';
        if (closes && *last == ',') *last = ' ';
        if (c == '{' && *last == '}' && depth == 0 && last + 1 != &c) last[1] = ',';
        depth += c == '{' || c == '[' ? 1 : closes ? -1 : 0;
        is_in_string = c == '"';
        last = &c;
      }
    }
  }

  /// After `tolerate`: removes the member between two of an object's braces or commas.
  void drop_member(std::uint64_t before, std::uint64_t after) {
    std::size_t const from = before - start + 2, to = after - start + 1;
    text_.replace(from, to - from, to - from, ' ');
    std::size_t const comma = text_[to] != '}' ? to : text_.find_last_not_of(' ', from - 1);
    if (text_[comma] == ',') text_[comma] = ' ';
  }

  /// As `parse_events`, for a long piece. It is sound as a rule, and so is first tried as it is.
  void parse_many_events() {
    // simdjson skips a value by counting brackets, so two stray quotes could hide an event in it.
    // But it refuses a string that holds a line's end.
    may_skip_ = text_.find('\n') != std::string::npos;
    parse_events();
    if (text_.find('{', parsed_end - start + 1) == std::string::npos) return;
    tolerate();
    parse_events();
  }

  /// Makes `events` of the values, up to the first that is no sound object.
  [[gnu::flatten]] TRACELET_DETAIL_NOINLINE void parse_events() {
    events.clear();
    ends_.clear();
    parse([this](json_value& value) {
      chrome_event raw;
      raw.offset = offset_of(value.raw_json_token().data());
      std::size_t const first_arg = args_.size();
      if (!for_each_member<true>(value, [&](std::string_view key, json_value& member) {
            return add_member(raw, first_arg, key, member);
          }))
        return false;
      events.push_back(raw);
      ends_.emplace_back(args_.size(), others_.size());
      return true;
    });
    // Only now do the fields stay where they are.
    for (std::size_t at = 0, args = 0, others = 0; at < events.size(); ++at) {
      events[at].args = {args_.data() + args, ends_[at].first - args};
      events[at].others = {others_.data() + others, ends_[at].second - others};
      std::tie(args, others) = ends_[at];
    }
  }

  /// Another core may have parsed them, and without a hint each text would be a slow miss.
  void for_each_event(std::invocable<chrome_event const&> auto visit) const {
    for (std::size_t at = 0; at < events.size(); ++at) {
      if (at + 16 < events.size()) {
        chrome_event const &later = events[at + 16], &sooner = events[at + 8];
        for (std::string_view const text : {later.cat, later.ts, later.name})
          __builtin_prefetch(text.data());
        __builtin_prefetch(later.name.data() + later.name.size());
        __builtin_prefetch(later.args.data());
        if (!sooner.args.empty()) __builtin_prefetch(sooner.args[0].key.data());
      }
      visit(events[at]);
    }
  }

  /// The only value, under this key. Empty if it is not sound.
  field_list parse_value(std::string_view key, std::size_t depth = 1) {
    bool is_sound = false;
    parse([&](json_value& value) { return is_sound = add(others_, key, value, depth); });
    return is_sound ? others_ : field_list();
  }

  /// Why the parsing stopped, and where.
  std::string_view fault() const noexcept {
    return error_ != simdjson::SUCCESS ? simdjson::error_message(error_) : "an unknown value";
  }
  std::uint64_t fault_offset() const noexcept { return offset_of(fault_place_); }

  std::uint64_t start = 0, end = 0, parsed_end = 0;
  std::vector<chrome_event> events;

 private:
  using json_value = simdjson::ondemand::value;

  /// The events before it keep all their plain arguments, so that a note can say which there are.
  static constexpr std::uint64_t sample_bytes = 256 * 1024;

  /// A number for each key of up to 8 letters, to switch on.
  static constexpr std::uint64_t key_code(std::string_view key) noexcept {
    if (key.size() > 8 || key.starts_with('\0')) return 0;
    std::uint64_t packed = 0;
    for (char const c : key) packed = packed << 8U | static_cast<unsigned char>(c);
    return packed;
  }

  TRACELET_DETAIL_INLINE bool is_ok(simdjson::error_code error) noexcept {
    if (error != simdjson::SUCCESS) error_ = error;
    return error == simdjson::SUCCESS;
  }

  std::uint64_t offset_of(char const* place) const noexcept {
    return start + static_cast<std::uint64_t>(place - text_.data()) - 1;
  }

  void parse(std::predicate<json_value&> auto take) {
    args_.clear();
    others_.clear();
    parsed_end = start;
    fault_place_ = &text_[1];
    error_ = simdjson::SUCCESS;
    is_plain_ = original_.empty() && text_.find('\\') == std::string::npos;
    if (!is_plain_) unescaped_.resize(text_.size());
    next_unescaped_ = unescaped_.data();

    simdjson::ondemand::document document;
    simdjson::ondemand::array values;
    if (!is_ok(parser.iterate(text_.data(), end - start + 2, text_.size()).get(document)) ||
        !is_ok(document.get_array().get(values)))
      return;
    for (auto element : values) {
      char const* next = nullptr;
      if (!is_ok(element.error()) || !take(element.value_unsafe())) {
        if (document.current_location().get(next) == simdjson::SUCCESS) fault_place_ = next;
        return;
      }
      parsed_end = is_ok(document.current_location().get(next)) ? offset_of(next) : end;
      if (parsed_end == end) return;
    }
  }

  // These return false at a fault.

  template <bool NeedsKeys>
  TRACELET_DETAIL_INLINE bool for_each_member(json_value& object, auto visit) {
    simdjson::ondemand::object members;
    if (!is_ok(object.get_object().get(members))) return false;
    for (auto member : members) {
      if (!is_ok(member.error())) return false;
      simdjson::ondemand::field& found = member.value_unsafe();
      std::string_view key;
      if (NeedsKeys || !is_plain_) {
        char const* last = found.value().raw_json_token().data() - 2;  // a colon is between
        while (*last != '"') --last;
        key = {found.key().raw(), last};
        if (!decode(key)) return false;
      }
      if (!visit(key, found.value())) return false;
    }
    return true;
  }

  TRACELET_DETAIL_INLINE bool add_member(chrome_event& raw, std::size_t first_arg,
                                         std::string_view key, json_value& value) {
    switch (key_code(key)) {
      case key_code("ph"): return read_written(value, raw.ph);
      case key_code("name"): return read_written(value, raw.name);
      case key_code("cat"): return read_written(value, raw.cat);
      case key_code("ts"): return read_written(value, raw.ts);
      case key_code("dur"): return read_written(value, raw.dur);
      case key_code("pid"): return read_written(value, raw.pid);
      case key_code("tid"): return read_written(value, raw.tid);
      case key_code("args"): args_.resize(first_arg); return add_arguments(raw, value);
      default: return add_written(key, value);
    }
  }

  /// Counters and metadata need their plain arguments, whatever the sink does.
  bool add_arguments(chrome_event const& raw, json_value& object) {
    if (!token_of(object).starts_with('{')) return check(object, 3);
    bool const keeps_plain = raw.ph != "X" || raw.offset < sample_bytes;
    return for_each_member<true>(object, [&](std::string_view key, json_value& value) {
      if (needed_->has(key) || (keeps_plain && !opens_group(token_of(value))))
        return add(args_, key, value, 4);
      return may_skip_ ? skip(value) : check(value, 4);
    });
  }

  /// Times and ids are read later, from their digits, as if they had been in quotes.
  TRACELET_DETAIL_INLINE bool read_written(json_value& value, std::string_view& text) {
    text = token_of(value);
    if (text.starts_with('"')) return read_string(value, text);
    if (!opens_group(text) && !is_literal(text)) return is_number(value, text);
    text = {};
    return check(value, 3);
  }

  TRACELET_DETAIL_NOINLINE bool add_written(std::string_view key, json_value& value) {
    std::string_view text = token_of(value);
    if (opens_group(text) || is_literal(text)) return add(others_, key, value, 3);
    bool const is_read = read_written(value, text);
    others_.push_back(text_field(key, text));
    return is_read;
  }

  /// `depth` brackets are open around it, in a file that is an object.
  TRACELET_DETAIL_INLINE bool add(std::vector<field>& to, std::string_view key, json_value& value,
                                  std::size_t depth) {
    std::string_view text = token_of(value);
    if (opens_group(text)) return add_group(to, key, value, depth + 1);
    if (text.starts_with('"')) {
      if (!read_string(value, text)) return false;
      push(to, field_kind::text, key, text);
    } else if (is_literal(text)) {
      to.push_back({text[0] == 'n' ? field_kind::null : field_kind::boolean, key, text[0] == 't'});
    } else {
      if (!is_number(value, text)) return false;
      to.push_back(parse_field(key, text));
    }
    return true;
  }

  [[gnu::flatten]] TRACELET_DETAIL_NOINLINE bool add_group(std::vector<field>& to,
                                                           std::string_view key, json_value& group,
                                                           std::size_t depth) {
    push(to, *group.raw_json_token().data() == '[' ? field_kind::array : field_kind::object, key);
    bool const is_sound = for_each_part<true>(
        group, depth,
        [&](std::string_view name, json_value& part) { return add(to, name, part, depth); });
    push(to, field_kind::close, {});
    return is_sound;
  }

  /// Two writes that were interleaved may have put a whole event into a value.
  TRACELET_DETAIL_INLINE bool skip(json_value& value) {
    char const first = *value.raw_json_token().data();
    if (first != '[' && first != '{') return true;
    std::string_view text;
    auto const take_text = [&](auto group) {
      return is_ok(group.error()) && is_ok(group.value_unsafe().raw_json().get(text));
    };
    // Quotes are common, so the search is for a letter.
    return (first == '[' ? take_text(value.get_array()) : take_text(value.get_object())) &&
           (text.find('{', 1) == text.npos || text.find(R"(ph")") == text.npos ||
            text.find(R"("ph")") == text.npos);
  }

  /// As `add`, for a value that is not needed.
  TRACELET_DETAIL_INLINE bool check(json_value& value, std::size_t depth) {
    char const first = *value.raw_json_token().data();
    if (first == '{' || first == '[') return check_group(value, depth + 1);
    std::string_view text = token_of(value);
    return first == '"' ? read_string(value, text) : is_literal(text) || is_number(value, text);
  }

  [[gnu::flatten]] TRACELET_DETAIL_NOINLINE bool check_group(json_value& group, std::size_t depth) {
    return for_each_part<false>(group, depth, [&](std::string_view /*key*/, json_value& part) {
      return check(part, depth);
    });
  }

  template <bool NeedsKeys>
  bool for_each_part(json_value& group, std::size_t depth, auto visit) {
    if (depth > limits::json_depth + 1) return is_ok(simdjson::DEPTH_ERROR);
    if (*group.raw_json_token().data() == '{') return for_each_member<NeedsKeys>(group, visit);
    simdjson::ondemand::array elements;
    if (!is_ok(group.get_array().get(elements))) return false;
    for (auto element : elements) {
      if (!is_ok(element.error()) || !visit({}, element.value_unsafe())) return false;
    }
    return true;
  }

  /// In place: copying a field that was just put together stalls the CPU.
  TRACELET_DETAIL_INLINE static void push(std::vector<field>& to, field_kind kind,
                                          std::string_view key, std::string_view text = {}) {
    field& added = to.emplace_back();
    added.kind = kind;
    added.key = key;
    added.text = text;
  }

  TRACELET_DETAIL_INLINE static std::string_view token_of(json_value& value) noexcept {
    std::string_view token = value.raw_json_token();
    while (!token.empty() && is_json_space(token.back())) token.remove_suffix(1);
    return token;
  }

  static bool opens_group(std::string_view token) noexcept {
    return token.starts_with('{') || token.starts_with('[');
  }

  static bool is_literal(std::string_view token) noexcept {
    return !token.empty() && token[0] > 'Z' &&
           (token == "null" || token == "true" || token == "false");
  }

  TRACELET_DETAIL_INLINE bool is_number(json_value& value, std::string_view token) {
    if (token.empty() || token.size() > limits::number_bytes) return false;
    // Nearly all are plain, which is quicker to see than to have them converted.
    auto const digits_from = [token](std::size_t at) {
      while (at < token.size() && token[at] >= '0' && token[at] <= '9') ++at;
      return at;
    };
    std::size_t const point = digits_from(0);
    if (point != 0 && point < 20 && (token[0] != '0' || point == 1) &&
        (point == token.size() || (token[point] == '.' && point + 1 < token.size() &&
                                   digits_from(point + 1) == token.size())))
      return true;
    return is_other_number(value, token);
  }

  TRACELET_DETAIL_NOINLINE bool is_other_number(json_value& value, std::string_view token) {
    return token.back() > '9' ? parse_real(token).has_value() : is_ok(value.get_double().error());
  }

  /// Turns a token into its text.
  TRACELET_DETAIL_INLINE bool read_string(json_value& value, std::string_view& text) {
    text = {text.data() + 1, text.size() - 2};
    // Left untaken before a stray colon, it would be skipped as a key, with all that follows.
    return is_ok(value.get_raw_json_string().error()) && decode(text);
  }

  /// `text` is the bytes between two quotes.
  TRACELET_DETAIL_INLINE bool decode(std::string_view& text) {
    return is_plain_ || decode_other(text);
  }

  TRACELET_DETAIL_NOINLINE bool decode_other(std::string_view& text) {
    if (!original_.empty()) text = {original_.data() + (text.data() - text_.data()), text.size()};
    if (text.find('\\') == text.npos) return true;
    simdjson::ondemand::raw_json_string const raw(
        reinterpret_cast<std::uint8_t const*>(text.data()));
    return is_ok(parser.unescape(raw, next_unescaped_).get(text));
  }

  needed_keys const* needed_;
  // One for each thread, so that its index stays in that core's cache.
  static inline thread_local simdjson::ondemand::parser parser{simdjson::SIMDJSON_MAXSIZE_BYTES};
  std::string text_, original_;  // the second is empty unless the first was changed
  std::vector<std::uint8_t> unescaped_;
  std::uint8_t* next_unescaped_ = nullptr;
  std::vector<field> args_, others_;
  std::vector<std::pair<std::size_t, std::size_t>> ends_;  // of each event in those two
  char const* fault_place_ = nullptr;
  simdjson::error_code error_ = simdjson::SUCCESS;
  bool may_skip_ = false;  // the values that are not needed
  bool is_plain_ = true;   // each string is the bytes between its quotes
};

}  // namespace tracelet::analysis
