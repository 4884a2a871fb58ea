#include <simdjson.h>
#include <string>
#include <tracelet/analysis/read/chrome_reader.hpp>
#include <vector>

#include "read/command_parts.hpp"

namespace tracelet::cli {

namespace {

namespace json = simdjson::ondemand;

/// Makes the same fields of an event as `json_splitter`. It visits even the values that are not
/// needed, since simdjson checks only what it is asked for.
class simdjson_parser final : public event_run_parser {
 public:
  std::size_t parse(std::string_view text, std::uint64_t offset, chrome_reader& reader) override {
    std::size_t const comma = text.find_first_not_of(" \t\r\n"), last = text.rfind('}');
    if (last == std::string_view::npos || text[comma] != ',') return 0;
    reader_ = &reader;
    has_escapes_ = text.find('\\') != std::string_view::npos;
    json::document document;
    json::array events;
    if (!start(text.substr(0, last + 1), comma, document) ||
        failed(document.get_array().get(events)))
      return 0;
    std::uint64_t const key_sizes = reader.needed_key_sizes();
    std::size_t done = 0;
    for (auto element : events) {
      if (failed(element.error())) break;
      json::value& value = element.value_unsafe();
      chrome_event raw(offset +
                       static_cast<std::uint64_t>(value.raw_json_token().data() - padded_.data()));
      char const* next = nullptr;
      if (!fill(raw, value, key_sizes) || failed(document.current_location().get(next))) break;
      reader.read_event(raw);
      done = static_cast<std::size_t>(next - padded_.data());
    }
    return done;
  }

 private:
  /// The splitter knows the real limits.
  static constexpr std::size_t deepest = 32, longest_number = 64;

  static bool failed(simdjson::error_code error) noexcept { return error != simdjson::SUCCESS; }

  /// As an array of its own. The text may end inside an event, which then fails like a damaged one.
  bool start(std::string_view text, std::size_t comma, json::document& document) {
    for (std::string_view const ending : {"]", "\"]"}) {
      padded_.assign(text).append(ending).append(simdjson::SIMDJSON_PADDING, ' ');
      padded_[comma] = '[';
      auto const error =
          parser_.iterate(padded_.data(), text.size() + ending.size(), padded_.size())
              .get(document);
      if (error != simdjson::UNCLOSED_STRING) return !failed(error);
    }
    return false;
  }

  // These return false for what they leave to the splitter. `depth` is 1 for an event's own
  // members.
  // Without `Keeps` they only check.

  template <bool NeedsKeys>
  TRACELET_DETAIL_INLINE bool for_each_member(json::value& object, auto visit) {
    json::object members;
    if (failed(object.get_object().get(members))) return false;
    for (auto member : members) {
      if (failed(member.error())) return false;
      json::field& found = member.value_unsafe();
      std::string_view key;
      if (has_escapes_) {
        if (failed(found.unescaped_key().get(key))) return false;
      } else if constexpr (NeedsKeys) {
        char const* last =
            found.value().raw_json_token().data() - 2;  // at least a colon is between
        while (*last != '"') --last;
        key = {found.key().raw(), last};
      }
      if (!visit(key, found.value())) return false;
    }
    return true;
  }

  bool fill(chrome_event& raw, json::value& object, std::uint64_t key_sizes) {
    fields_.clear();
    bool const is_read =
        for_each_member<true>(object, [&](std::string_view key, json::value& value) {
          std::string_view text = value.raw_json_token();
          if (text.empty()) return false;
          if (text[0] <= '9') {  // a quote, a minus or a digit
            // An event with a doubled key is rare enough.
            if (!fields_.empty() && find_field(fields_, key) != nullptr) return false;
            if (text[0] == '"' ? !read_string(value, text) : !read_number(value, text))
              return false;
            raw.set_text(key, text);
            return true;
          }
          raw.set_text(key, {});
          key_sizes_ = raw.ph == "X" && key == "args" ? key_sizes : UINT64_MAX;
          return add<true>(key, value, 1);
        });
    for (std::size_t at = 0, next = 0; is_read && at < fields_.size(); at = next) {
      next = skip_value(fields_, at);
      raw.set_other(field_list(fields_).subspan(at, next - at));
    }
    return is_read && !raw.ph.empty();
  }

  template <bool Keeps>
  bool add_members(json::value& object, std::size_t depth) {
    return for_each_member<Keeps>(object, [&](std::string_view key, json::value& value) {
      bool const is_kept =
          Keeps && (depth != 2 || (key_sizes_ & chrome_reader::key_size_bit(key)) != 0);
      return is_kept ? add<true>(key, value, depth) : add<false>(key, value, depth);
    });
  }

  template <bool Keeps>
  bool add_elements(json::value& array, std::size_t depth) {
    json::array elements;
    if (failed(array.get_array().get(elements))) return false;
    for (auto element : elements) {
      if (failed(element.error()) || !add<Keeps>({}, element.value_unsafe(), depth)) return false;
    }
    return true;
  }

  template <bool Keeps>
  TRACELET_DETAIL_INLINE bool add(std::string_view key, json::value& value, std::size_t depth) {
    std::string_view text = value.raw_json_token();
    if (text.empty()) return false;
    if (text[0] == '{' || text[0] == '[') {
      bool const is_kept = Keeps && (depth != 2 || reader_->needs_arg(key));
      return is_kept ? add_group<true>(key, value, text[0] == '[', depth)
                     : add_group<false>(key, value, text[0] == '[', depth);
    }
    if (text[0] > '9') return add_word<Keeps>(key, without_spaces(text));
    if (text[0] != '"') {
      if (!read_number(value, text)) return false;
      if constexpr (Keeps) fields_.push_back(parse_field(key, text));
    } else {
      if (!read_string(value, text)) return false;
      if constexpr (Keeps) push(field_kind::text, key, text);
    }
    return true;
  }

  template <bool Keeps>
  bool add_group(std::string_view key, json::value& value, bool is_array, std::size_t depth) {
    if (depth == deepest) return false;
    if constexpr (Keeps) push(is_array ? field_kind::array : field_kind::object, key);
    if (!(is_array ? add_elements<Keeps>(value, depth + 1) : add_members<Keeps>(value, depth + 1)))
      return false;
    if constexpr (Keeps) push(field_kind::close, {});
    return true;
  }

  template <bool Keeps>
  bool add_word(std::string_view key, std::string_view word) {
    if constexpr (Keeps)
      fields_.push_back(
          {word == "null" ? field_kind::null : field_kind::boolean, key, word == "true" ? 1U : 0U});
    return word == "null" || word == "true" || word == "false";
  }

  // These two turn a token into its text.

  TRACELET_DETAIL_INLINE bool read_string(json::value& value,
                                          std::string_view& text) const noexcept {
    if (has_escapes_) return !failed(value.get_string().get(text));
    text = without_spaces(text);
    text = {text.data() + 1, text.size() - 2};
    // Left untaken before a stray colon, it would be skipped as a key, with all that follows.
    return !failed(value.get_raw_json_string().error());
  }

  TRACELET_DETAIL_INLINE static bool read_number(json::value& value,
                                                 std::string_view& text) noexcept {
    text = without_spaces(text);
    return is_count(text) || is_number(value, text);
  }

  /// In place: copying a field that was just put together stalls the CPU.
  TRACELET_DETAIL_INLINE void push(field_kind kind, std::string_view key,
                                   std::string_view text = {}) {
    field& added = fields_.emplace_back();
    added.kind = kind;
    added.key = key;
    added.text = text;
  }

  TRACELET_DETAIL_INLINE static std::string_view without_spaces(std::string_view token) noexcept {
    while (token.back() <= ' ' && (token.back() == ' ' || token.back() == '\n' ||
                                   token.back() == '\r' || token.back() == '\t'))
      token.remove_suffix(1);
    return token;
  }

  TRACELET_DETAIL_INLINE static bool is_count(std::string_view token) noexcept {
    for (char const c : token) {
      if (c < '0' || c > '9') return false;
    }
    return token.size() <= longest_number && (token[0] != '0' || token.size() == 1);
  }

  static bool is_number(json::value& value, std::string_view token) noexcept {
    // The two parsers differ on exponents of three digits.
    std::size_t const mark = token.find_last_not_of("0123456789");
    bool const is_extreme = mark != std::string_view::npos && mark != 0 && token[mark] != '.' &&
                            token.size() - mark > 3;
    return token.size() <= longest_number && !is_extreme && !failed(value.get_double().error());
  }

  chrome_reader* reader_ = nullptr;
  bool has_escapes_ = false;  // without any, a string is the bytes between its quotes
  std::uint64_t key_sizes_ = 0;
  json::parser parser_;
  std::string padded_;
  std::vector<field> fields_;
};

}  // namespace

std::unique_ptr<event_run_parser> make_simdjson_parser() {
  return std::make_unique<simdjson_parser>();
}

}  // namespace tracelet::cli
