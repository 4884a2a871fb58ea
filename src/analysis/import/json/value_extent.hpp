#pragma once

#include "analysis/import/json/json_text.hpp"

namespace tracelet::analysis {

constexpr bool is_json_space(int c) noexcept {
  return c <= ' ' && (c == ' ' || c == '\n' || c == '\r' || c == '\t');
}

/// Finds where a value ends, by its brackets and quotes alone, since simdjson needs it whole. It
/// stops at the first that is out of place, so a damaged value does not swallow the file.
class value_extent {
 public:
  /// `depth` brackets are open around it. Unless it `is_kept`, its text is released on the way, and
  /// it may have any size.
  value_extent(json_text& text, std::uint64_t start, std::size_t depth, bool is_kept = true)
      : end(start), text_(&text), start_(start), depth_(depth), is_kept_(is_kept) {
    do {
      take_token();
    } while (!closers_.empty() && is_whole());
  }

  bool is_whole() const noexcept { return fault.empty() && !is_cut; }

  std::uint64_t end;  // or the place of the fault
  std::string_view fault;
  bool is_cut = false;
  std::vector<std::uint64_t> trailing_commas;

 private:
  int peek() {
    if (!is_kept_) text_->release(end);
    if (is_kept_ && end - start_ > limits::event_bytes) {
      refuse_at(start_, fmt::format("an event or a string is larger than the limit of {} MiB",
                                    limits::event_bytes / limits::mebibyte));
    }
    int const c = (*text_)[end];
    is_cut = c == json_text::end;
    if (c == 0) fault = "a NUL byte";
    return c;
  }

  void take_token() {
    while (is_json_space(peek())) ++end;
    int const c = peek();
    if (!is_whole()) return;
    if (c == '}' || c == ']') {
      close(c);
    } else if (c == ',' || c == ':') {
      if (closers_.empty()) fault = "a value is missing";
      if (c == ',' && is_kept_ && ++values_ == limits::event_values)
        refuse_at(start_, fmt::format("an event has more than the limit of {} values", values_));
      separator_ = end++;
    } else if (std::string_view(",:{[").find(static_cast<char>(last_)) == std::string_view::npos) {
      fault = "a comma or a closing bracket is missing";
    } else if (c == '{' || c == '[') {
      open(c);
    } else {
      c == '"' ? take_string() : take_word();
    }
    last_ = c;
  }

  void open(int bracket) {
    if (closers_.ends_with('}') && last_ != ':') return void(fault = "a key is missing");
    closers_ += bracket == '{' ? '}' : ']';
    if (depth_ + closers_.size() > limits::json_depth)
      refuse_at(end, fmt::format("JSON is nested past the limit of {} levels", limits::json_depth));
    ++end;
  }

  void close(int bracket) {
    if (!closers_.ends_with(static_cast<char>(bracket))) return void(fault = "a stray bracket");
    if (last_ == ',' && is_kept_) trailing_commas.push_back(separator_);
    closers_.pop_back();
    ++end;
  }

  void take_string() {
    for (bool is_escaped = false;;) {
      ++end;
      int const c = peek();
      if (c > 0 && c < ' ') fault = "a control character in a string";
      if (c < ' ') return;
      if (c == '"' && !is_escaped) return void(++end);
      is_escaped = c == '\\' && !is_escaped;
    }
  }

  void take_word() {
    constexpr std::string_view ends = "\",:{}[]";
    std::uint64_t const first = end++;
    for (int c = peek(); c > ' ' && ends.find(static_cast<char>(c)) == ends.npos; c = peek()) {
      if (++end - first <= limits::number_bytes) continue;
      refuse_at(first, fmt::format("a number is longer than the limit of {} digits",
                                   limits::number_bytes));
    }
  }

  json_text* text_;
  std::uint64_t start_, separator_ = 0;
  std::size_t depth_, values_ = 0;
  std::string closers_;
  int last_ = ':';  // the first byte of the last token
  bool is_kept_;
};

}  // namespace tracelet::analysis
