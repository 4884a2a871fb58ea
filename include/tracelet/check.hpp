#pragma once

#include <charconv>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <tracelet/base/text.hpp>
#include <tracelet/record/arg.hpp>

/// Checks `condition` in every build. On failure it joins the parts (text, numbers and ranges of
/// numbers) into a message and throws `check_error`, or aborts where there are no exceptions. Under
/// TRACELET_STRIP_MESSAGES the parts are never evaluated, and no text remains.
#define TRACELET_CHECK(condition, ...)                                                     \
  do {                                                                                     \
    if (condition) [[likely]] {                                                            \
    } else {                                                                               \
      using tracelet_check = ::tracelet::detail::failed_check<TRACELET_DETAIL_EXCEPTIONS>; \
      constexpr ::std::uint32_t tracelet_code = ::tracelet::detail::file_code(__FILE__);   \
      TRACELET_DETAIL_STRIPPED                                                             \
      ? tracelet_check::raise(tracelet_code, __LINE__)                                     \
      : tracelet_check::explain(tracelet_code, __LINE__, __FILE__,                         \
                                #condition __VA_OPT__(, ) __VA_ARGS__);                    \
    }                                                                                      \
  } while (false)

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

/// POSIX `cksum` of the file's name without its folders, so that it is the same on every machine
/// and a standard command finds it again.
constexpr std::uint32_t file_code(std::string_view path) noexcept {
  path.remove_prefix(path.find_last_of("/\\") + 1);
  std::uint32_t crc = 0;
  auto const add = [&crc](std::size_t byte) {
    crc ^= static_cast<std::uint32_t>(byte & 0xFFU) << 24U;
    for (int bit = 0; bit < 8; ++bit) crc = crc << 1U ^ (crc >> 31U != 0 ? 0x04C11DB7U : 0U);
  };
  for (char const c : path) add(static_cast<unsigned char>(c));
  for (std::size_t size = path.size(); size != 0; size >>= 8U) add(size);
  return ~crc;
}

template <class Part>
void append_part(std::string& message, Part const& part) {
  if constexpr (has_arg_traits<Part const&>) {
    append_part(message, arg_traits<Part>::convert(part));
  } else if constexpr (std::is_same_v<Part, bool>) {
    message += part ? "true" : "false";
  } else if constexpr (std::is_same_v<Part, char>) {
    message += part;
  } else if constexpr (number<Part>) {
    char digits[32];
    message.append(digits, std::to_chars(digits, digits + sizeof digits, +stored_number(part)).ptr);
  } else if constexpr (text_like<Part>) {
    message += as_text(part);
  } else {
    static_assert(
        number_range<Part>,
        "tracelet: the parts of a check's message are text, numbers and ranges of numbers. "
        "For another type, specialize tracelet::arg_traits to convert it to one of them.");
    char const* separator = "";
    message += '[';
    for (element_t<Part> const element : part) {
      append_part(message += std::exchange(separator, ", "), element);
    }
    message += ']';
  }
}

/// A template on exceptions, so that files built with and without them can be linked together.
template <bool Throws>
struct failed_check {
  /// The message is "CODE:LINE".
  [[noreturn]] TRACELET_DETAIL_COLD static void raise(std::uint32_t code, std::uint32_t line) {
    raise(join({decimal(code), ":", decimal(line)}), code, line);
  }

  // Literals decay, so that checks whose texts differ only in length share one function.
  template <class... Parts>
  [[noreturn]] TRACELET_DETAIL_INLINE static void explain(std::uint32_t code, std::uint32_t line,
                                                          char const* file, char const* condition,
                                                          Parts const&... parts) {
    format<std::conditional_t<std::is_array_v<Parts> && text_like<Parts>, char const*,
                              Parts const&>...>(code, line, file, condition, parts...);
  }

 private:
  template <class... Parts>
  [[noreturn]] TRACELET_DETAIL_COLD static void format(std::uint32_t code, std::uint32_t line,
                                                       char const* file, char const* condition,
                                                       Parts... parts) {
    std::string message = join({file, ":", decimal(line), ": check failed: ", condition,
                                sizeof...(parts) != 0 ? ": " : ""});
    (append_part(message, parts), ...);
    raise(message, code, line);
  }

  [[noreturn]] static void raise(std::string const& message, [[maybe_unused]] std::uint32_t code,
                                 [[maybe_unused]] std::uint32_t line) {
#if TRACELET_DETAIL_EXCEPTIONS
    throw check_error(message.c_str(), code, line);
#else
    std::fputs(message.c_str(), stderr);
    std::fputc('\n', stderr);
    std::abort();
#endif
  }
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
