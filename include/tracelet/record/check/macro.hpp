#pragma once

#include <cstdint>
#include <string_view>
#include <tracelet/record/arg.hpp>
#include <tracelet/record/check/report.hpp>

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
void add_part(check_message& message, Part const& part) {
  if constexpr (has_arg_traits<Part const&>) {
    add_part(message, arg_traits<Part>::convert(part));
  } else if constexpr (std::is_same_v<Part, bool>) {
    message.add(part ? "true" : "false");
  } else if constexpr (std::is_same_v<Part, char>) {
    message.add({&part, 1});
  } else if constexpr (std::is_floating_point_v<Part>) {
    message.add(stored_number(part));
  } else if constexpr (number<Part>) {
    constexpr bool is_signed = std::is_signed_v<decltype(stored_number(part))>;
    message.add(static_cast<std::conditional_t<is_signed, std::int64_t, std::uint64_t>>(part));
  } else if constexpr (text_like<Part>) {
    message.add(as_text(part));
  } else if constexpr (any_text<Part>) {
    message.add(capture_wide(part).view());
  } else {
    static_assert(
        number_range<Part>,
        "tracelet: the parts of a check's message are text, numbers and ranges of numbers. "
        "For another type, specialize tracelet::arg_traits to convert it to one of them.");
    char const* separator = "";
    message.add("[");
    for (element_t<Part> const element : part) {
      message.add(std::exchange(separator, ", "));
      add_part(message, element);
    }
    message.add("]");
  }
}

template <bool Throws>
struct failed_check {
  [[noreturn]] TRACELET_DETAIL_COLD static void raise(std::uint32_t code, std::uint32_t line) {
    factory::fail_check<Throws>({code, line});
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
    auto const add_all = [&]([[maybe_unused]] check_message& message) {
      (add_part(message, parts), ...);
    };
    check_report report{code, line, file, condition, nullptr, &add_all};
    if constexpr (sizeof...(parts) != 0) {
      report.add_parts = [](check_message& message, void const* all) {
        (*static_cast<decltype(add_all)*>(all))(message);
      };
    }
    factory::fail_check<Throws>(report);
  }
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
