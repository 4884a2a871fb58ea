#pragma once

#include <array>
#include <cctype>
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
  std::optional<restart> find(bool may_be_event) {
    // A string that ends in a backslash has swallowed the start of the next event.
    std::string_view const taken = in_->before(64);
    for (char const c : taken) note(c);
    for (std::string key; !in_->ended(); take()) {
      if (last_[0] != '"' || has_tried_) continue;
      has_tried_ = true;
      // An object behind a colon or a quote is a value of the damaged event.
      bool const is_of_event =
          may_be_event && last_[1] == '{' && last_[2] != ':' && last_[2] != '"';
      for (key.clear(); key.size() < key_limit && is_in_key(in_->Peek());) key += in_->Take();
      in_->forget();
      if (!key.empty()) note(key.back());
      if (in_->Peek() != '"' || key.empty()) continue;
      take();
      SkipWhitespace(*in_);
      if (in_->Peek() == ':' && (is_of_event || is_trace_key(key))) {
        take();
        return restart{key, is_of_event};
      }
    }
    return std::nullopt;
  }

  /// Whether the text that was skipped ended as JSON does.
  bool has_closed() const noexcept { return last_[0] == '}' || last_[0] == ']'; }

 private:
  static constexpr std::size_t key_limit = 24;

  static bool is_in_key(char c) noexcept {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
  }
  static bool is_trace_key(std::string_view key) noexcept {
    return key == "traceEvents" || chrome_header::wants(key) ||
           chrome_header::holds_other_events(key);
  }

  void take() {
    if (!in_->ended()) note(in_->Take());
  }
  void note(char c) noexcept {
    if (static_cast<unsigned char>(c) <= ' ') return;
    last_ = {c, last_[0], last_[1]};
    has_tried_ = false;
  }

  json_stream* in_;
  std::array<char, 3> last_{};  // that are no spaces, the latest first
  bool has_tried_ = false;      // the latest, as the start of a key
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
