#pragma once

#include <charconv>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <tracelet/base/text.hpp>
#include <tracelet/record/check/report.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {

class TRACELET_DETAIL_SHARED check_error : public std::runtime_error {
 public:
  check_error(char const* message, std::uint32_t code, std::uint32_t line)
      : runtime_error(message), code_(code), line_(line) {}

  /// Stands for the source file: `printf %s conv.cpp | cksum` prints the code of conv.cpp.
  std::uint32_t code() const noexcept { return code_; }
  std::uint32_t line() const noexcept { return line_; }

 private:
  std::uint32_t code_, line_;
};

namespace detail {

/// A template, so that only a program with checks compiles it.
template <class String>
class check_text final : public check_message {
 public:
  void add(std::string_view more) override { text.append(more); }
  void add(std::int64_t number) override { add_digits(number); }
  void add(std::uint64_t number) override { add_digits(number); }
  void add(float number) override { add_digits(number); }
  void add(double number) override { add_digits(number); }

  String text;

 private:
  void add_digits(auto number) {
    char digits[32];
    text.append(digits, std::to_chars(digits, digits + sizeof digits, number).ptr);
  }
};

template <bool Throws>
void factory::fail_check(check_report const& report) {
  // Without a file, the message is "CODE:LINE".
  check_text<std::conditional_t<Throws, std::string, std::string>> message;
  if (report.file == nullptr) {
    message.text = join({decimal(report.code), ":", decimal(report.line)});
  } else {
    message.text =
        join({report.file, ":", decimal(report.line), TRACELET_DETAIL_TEXT(": check failed: "),
              report.condition, report.add_parts != nullptr ? ": " : ""});
    if (report.add_parts != nullptr) report.add_parts(message, report.parts);
  }
#if TRACELET_DETAIL_EXCEPTIONS
  if constexpr (Throws) throw check_error(message.text.c_str(), report.code, report.line);
#endif
  std::fputs(message.text.c_str(), stderr);
  std::fputc('\n', stderr);
  std::abort();
}

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
