#pragma once

#include "analysis/import/json/json_text.hpp"

namespace tracelet::analysis {

constexpr bool is_json_space(int c) noexcept {
  return c <= ' ' && (c == ' ' || c == '\n' || c == '\r' || c == '\t');
}

/// Finds where a value ends, by its brackets and quotes alone, since simdjson needs it whole. It
/// stops at the first that is out of place, so a damaged value does not swallow the file. Only in
/// an event's arguments does it pass a few, since those cost no more than their argument.
class value_extent {
 public:
  static constexpr std::size_t small_size = 4 * limits::mebibyte;

  /// `depth` brackets are open around it. Unless it `is_kept`, it may have any size, and past
  /// `small_size` its text is released on the way.
  value_extent(json_text& text, std::uint64_t start, std::size_t depth, bool is_kept = true)
      : end(start), text_(&text), start_(start), depth_(depth), is_kept_(is_kept) {
    do {
      take_token();
    } while (!closers_.empty() && is_whole());
    if (!is_whole() && !flaws.empty()) std::tie(end, fault) = flaws[0];
  }

  bool is_whole() const noexcept { return fault.empty() && !is_cut; }

  std::uint64_t end;  // or the place of the fault
  std::string_view fault;
  bool is_cut = false;
  std::vector<std::uint64_t> argument_bounds;  // the braces of "args", and the commas between
  std::vector<std::pair<std::uint64_t, std::string_view>> flaws;  // the faults among those

 private:
  static constexpr std::size_t most_flaws = 16;

  void complain(std::string_view cause) {
    if (!is_in_arguments_ || flaws.size() == most_flaws) return void(fault = cause);
    flaws.emplace_back(end, cause);
  }

  int peek() {
    if (!is_kept_ && end - start_ > small_size) text_->release(end);
    if (is_kept_ && end - start_ > limits::event_bytes) {
      refuse_at(start_, fmt::format("an event or a string is larger than the limit of {} MiB",
                                    limits::event_bytes / limits::mebibyte));
    }
    int const c = (*text_)[end];
    is_cut = c == json_text::end;
    return c;
  }

  void take_token() {
    while (is_json_space(peek())) ++end;
    int const c = peek();
    if (!is_whole()) return;
    if (c == 0) {
      complain("a NUL byte");
      if (is_whole()) ++end;
    } else if (c == '}' || c == ']') {
      close(c);
    } else if (c == ',' || c == ':') {
      if (closers_.empty()) fault = "a value is missing";
      if (c == ',' && is_kept_ && ++values_ == limits::event_values)
        refuse_at(start_, fmt::format("an event has more than the limit of {} values", values_));
      if (c == ',' && is_in_arguments_ && closers_.size() == 2) argument_bounds.push_back(end);
      ++end;
    } else {
      if (last_ != ',' && last_ != ':' && last_ != '{' && last_ != '[')
        complain("a comma or a closing bracket is missing");
      if (is_whole()) c == '{' || c == '[' ? open(c) : c == '"' ? take_string() : take_word();
    }
    if (c != 0) last_ = c;
  }

  void open(int bracket) {
    if (closers_.ends_with('}') && last_ != ':') complain("a key is missing");
    if (!is_whole()) return;
    if (closers_.size() == 1 && bracket == '{' && is_kept_ &&
        text_->view(string_, 6) == R"("args")") {
      is_in_arguments_ = true;
      argument_bounds = {end};
    }
    closers_ += bracket == '{' ? '}' : ']';
    if (depth_ + closers_.size() > limits::json_depth)
      refuse_at(end, fmt::format("JSON is nested past the limit of {} levels", limits::json_depth));
    ++end;
  }

  void close(int bracket) {
    if (closers_.size() == 2 && std::exchange(is_in_arguments_, false))
      argument_bounds.push_back(end);
    if (!closers_.ends_with(static_cast<char>(bracket))) complain("a stray bracket");
    if (!is_whole()) return;
    closers_.pop_back();
    ++end;
  }

  void take_string() {
    string_ = end;
    for (bool is_escaped = false, is_flawed = false;;) {
      ++end;
      int const c = peek();
      if (c >= 0 && c < ' ' && !std::exchange(is_flawed, true))
        complain("a control character in a string");
      if (!is_whole()) return;
      if (c == '"' && !is_escaped) return void(++end);
      is_escaped = c == '\\' && !is_escaped;
    }
  }

  void take_word() {
    constexpr std::string_view ends = "\",:{}[]";
    std::uint64_t const first = end++;
    for (int c = peek(); c > ' ' && ends.find(static_cast<char>(c)) == ends.npos; c = peek()) {
      if (++end - first <= limits::number_bytes || is_in_arguments_) continue;
      refuse_at(first, fmt::format("a number is longer than the limit of {} digits",
                                   limits::number_bytes));
    }
  }

  json_text* text_;
  std::uint64_t start_, string_ = start_;  // of the value, and of the last string
  std::size_t depth_, values_ = 0;
  std::string closers_;
  int last_ = ':';  // the first byte of the last token
  bool is_kept_, is_in_arguments_ = false;
};

}  // namespace tracelet::analysis
