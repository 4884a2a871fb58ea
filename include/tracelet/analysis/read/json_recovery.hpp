#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <tracelet/analysis/read/chrome_header.hpp>
#include <tracelet/analysis/read/json_stream.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// After a syntax error, finds where the strict parser can start again. It parses nothing and never
/// goes back, so any input takes linear time.
class json_recovery {
 public:
  struct restart {
    std::string key;   // it has been taken, with its colon
    bool is_of_event;  // as far as can be told: it may be of an object in the damaged one
  };

  explicit json_recovery(json_stream& in) noexcept : in_(&in) {}

  /// Skips to the first key of an event, or to a member of the trace that is wanted. Nothing at the
  /// end of the text.
  std::optional<restart> find() {
    // A string that ends in a backslash has swallowed the start of the next event.
    std::string_view taken = in_->before(64);
    bool in_quotes = taken.ends_with('"');
    taken = trim(taken.substr(0, taken.size() - (in_quotes ? 1 : 0)));
    char opener = taken.empty() ? '\0' : taken.back();
    last_ = opener;
    for (std::string key; !in_->ended();) {
      if (in_quotes) {
        for (key.clear(); key.size() < key_limit && is_letter(in_->Peek());) key += take();
        if (in_->Peek() == '"') {
          take();
          SkipWhitespace(*in_);
          bool const is_of_event = opener == '{' && is_event_key(key);
          if (in_->Peek() == ':' && (is_of_event || (opener == ',' && is_trace_key(key)))) {
            take();
            return restart{key, is_of_event};
          }
        }
        in_->forget();
      }
      opener = last_;
      in_quotes = take() == '"';
    }
    return std::nullopt;
  }

  /// Whether the text that was skipped ended as JSON does.
  bool has_closed() const noexcept { return last_ == '}' || last_ == ']'; }

 private:
  static constexpr std::size_t key_limit = 24;

  static bool is_letter(char c) noexcept {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
  }
  static bool is_event_key(std::string_view key) noexcept {
    constexpr std::string_view keys[] = {"args", "bind_id", "bp", "cat", "cname", "dur",
                                         "id",   "name",    "ph", "pid", "s",     "scope",
                                         "tdur", "tid",     "ts", "tts"};
    return std::find(std::begin(keys), std::end(keys), key) != std::end(keys);
  }
  static bool is_trace_key(std::string_view key) noexcept {
    return key == "traceEvents" || chrome_header::wants(key);
  }

  char take() {
    char const c = in_->Take();
    if (static_cast<unsigned char>(c) > ' ') last_ = c;
    return c;
  }

  json_stream* in_;
  char last_ = '\0';  // that is no space
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
