#pragma once

#include <cctype>
#include <tracelet/format/json/text.hpp>
#include <tracelet/stats/readable_text.hpp>
#include "analysis/base/value_text.hpp"

namespace tracelet::analysis {

inline std::string microseconds_text(std::int64_t time_ns) {
  char digits[number_bound];
  return {digits, put_microseconds(digits, time_ns)};
}

inline std::string printable(std::string_view text) {
  string_sink out;
  write_printable(out, text);
  return std::move(out.text);
}

/// As one word of a POSIX shell.
inline std::string shell_word(std::string_view text) {
  auto const is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("@%+=:,./-_").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!text.empty() && std::all_of(text.begin(), text.end(), is_plain)) return std::string(text);
  std::string quoted = "'";
  for (char const c : text) quoted += c == '\'' ? "'\\''" : std::string_view(&c, 1);
  return quoted + "'";
}

/// Users' text as one CSV field (RFC 4180) that is harmless in a terminal and a spreadsheet. What
/// the latter would take for a formula gets an apostrophe in front.
inline std::string csv_text(std::string_view text, bool always_quoted = false) {
  string_sink safe;
  if (text.substr(0, 1).find_first_of("=+-@\t\r") == 0) safe.write("'");
  write_printable(safe, text, "\t\n\r");
  // A semicolon or a tab separates fields in some spreadsheets.
  if (!always_quoted && safe.text.find_first_of("\",;\t\n\r") == std::string::npos)
    return safe.text;
  std::string quoted = "\"";
  for (char const c : safe.text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

}  // namespace tracelet::analysis
