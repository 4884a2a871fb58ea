#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <span>
#include <string_view>
#include <tracelet/base/types.hpp>
#include <tracelet/record/standard/concepts.hpp>
#include <tracelet/record/values.hpp>
#include <type_traits>
#include <utility>

// From what a user gives to a value that can be copied into a record.

namespace tracelet {
inline namespace TRACELET_ABI {

/// Specialize this to record a type of your own. Give it `static auto convert(T const&)`, which
/// returns anything that `arg` takes, or `fields(arg<"a">(...), ...)` for an object.
template <class T>
struct arg_traits {};

namespace detail {

template <class T>
concept has_arg_traits = requires(T&& source) {
  arg_traits<std::remove_cvref_t<T>>::convert(std::forward<T>(source));
};

template <class T>
concept number = std::is_floating_point_v<T> ||
    ((std::is_integral_v<T> || std::is_enum_v<T>)&&sizeof(T) <= 8);

template <class T>
concept utf8_like = std::convertible_to<T const&, std::u8string_view> && !std::is_null_pointer_v<T>;

template <class T>
concept text_like =
    (std::convertible_to<T const&, std::string_view> && !std::is_null_pointer_v<T>) || utf8_like<T>;

template <class T>
concept any_text = text_like<T> || wide_string<T> || wide_pointer<T>;

template <class T>
using element_t = std::remove_cvref_t<decltype(*std::begin(std::declval<T const&>()))>;

template <class T>
concept number_range = number<element_t<T>> && !optional_like<T> && requires(T const& range) {
  std::size(range);
};

/// The type in which a number is stored.
template <number T>
constexpr auto stored_number(T source) noexcept {
  if constexpr (std::is_enum_v<T>) {
    return static_cast<std::underlying_type_t<T>>(source);
  } else if constexpr (std::is_floating_point_v<T> && !std::is_same_v<T, float>) {
    return static_cast<double>(source);
  } else {
    return source;
  }
}
template <class T>
using number_value = scalar_value<decltype(stored_number(T{}))>;

/// Reads no further than `bound`, so an array need not end in a null character.
TRACELET_DETAIL_INLINE constexpr std::string_view bounded_text(char const* text,
                                                               std::size_t bound) noexcept {
  if (TRACELET_DETAIL_IS_CONSTANT_EVALUATED()) return text;
  char const* const end = std::char_traits<char>::find(text, bound, '\0');
  std::size_t const size = end != nullptr ? static_cast<std::size_t>(end - text) : bound;
  TRACELET_DETAIL_ASSUME(size <= bound);  // or GCC warns of a long copy from a short array
  return {text, size};
}

/// Out of line, or GCC warns of a long copy from a short literal.
TRACELET_DETAIL_NOINLINE inline std::string_view utf8_text(std::u8string_view text) noexcept {
  return {reinterpret_cast<char const*>(text.data()), text.size()};
}

/// Any text as a view. A null pointer is empty.
template <class T>
TRACELET_DETAIL_INLINE constexpr std::string_view as_text(T const& source) noexcept {
  if constexpr (utf8_like<T> && std::is_bounded_array_v<T>) {
    return bounded_text(reinterpret_cast<char const*>(source), std::extent_v<T>);
  } else if constexpr (utf8_like<T> && std::is_pointer_v<std::decay_t<T>>) {
    return as_text(reinterpret_cast<char const*>(source));
  } else if constexpr (utf8_like<T> && !std::convertible_to<T const&, std::string_view>) {
    return utf8_text(source);
  } else if constexpr (std::is_bounded_array_v<T>) {
    return bounded_text(source, std::extent_v<T>);
  } else if constexpr (std::is_convertible_v<T const&, char const*>) {
    char const* const text = source;
    return text != nullptr ? text : "";
  } else {
    static_assert(text_like<T>,
                  "tracelet: this must be text: a string, a string_view or a char pointer");
    return source;
  }
}

template <class T>
TRACELET_DETAIL_INLINE constexpr text_value view_text(T const& source) noexcept {
  if constexpr (std::is_pointer_v<T> || std::is_null_pointer_v<T>) {
    if (source == nullptr) return {};
  }
  return text_value(as_text(source));
}

/// The array member of a temporary struct, which may be gone before it is recorded.
template <std::size_t Size>
struct kept_chars {
  std::array<char, Size> chars;
  constexpr operator std::string_view() const noexcept { return bounded_text(chars.data(), Size); }
};

/// Text that came as a temporary, and so must be kept until it is copied.
template <class String>
struct owned_text {
  static constexpr fixed_string schema = "t";
  String string;

  std::size_t size() const noexcept { return text_value(as_text(string)).size(); }
  std::byte* put(std::byte* at) const noexcept { return text_value(as_text(string)).put(at); }
};

template <class T>
TRACELET_DETAIL_INLINE auto address_value(T* pointer) noexcept {
  return scalar_value<std::uint64_t, 'p'>{reinterpret_cast<std::uintptr_t>(pointer)};
}

/// Defined in standard/capture_standard.hpp.
template <class Source>
struct composite;

/// Turns anything that `arg` takes into a value. A temporary that owns its contents is moved in.
template <class Source>
TRACELET_DETAIL_INLINE constexpr auto capture(Source&& source) {
  using T = std::remove_cvref_t<Source>;
  constexpr bool is_temporary = std::is_class_v<T> && !std::is_lvalue_reference_v<Source>;
  if constexpr (value<T>) {
    return T(std::forward<Source>(source));
  } else if constexpr (has_arg_traits<Source>) {
    return capture(arg_traits<T>::convert(std::forward<Source>(source)));
  } else if constexpr (number<T>) {
    return number_value<T>{stored_number(source)};
  } else if constexpr (wide_string<T> || wide_pointer<T>) {
    return composite<Source>::take(std::forward<Source>(source));
  } else if constexpr (std::is_array_v<T> && !std::is_lvalue_reference_v<Source>) {
    if constexpr (text_like<T>) {
      return capture(kept_chars<std::extent_v<T>>{
          std::bit_cast<std::array<char, std::extent_v<T>>>(std::to_array(source))});
    } else {
      return capture(std::to_array(source));
    }
  } else if constexpr (text_like<T> && is_temporary && !std::is_same_v<T, std::string_view>) {
    return owned_text<T>{std::forward<Source>(source)};
  } else if constexpr (text_like<T> || std::is_null_pointer_v<T>) {
    return view_text(source);
  } else if constexpr (std::is_pointer_v<T>) {
    return address_value(source);
  } else if constexpr (number_range<T>) {
    using range = std::conditional_t<is_temporary, T, T const&>;
    return range_value<range, number_value<element_t<T>>>{std::forward<Source>(source)};
  } else {
    return composite<Source>::take(std::forward<Source>(source));
  }
}

template <fixed_string Key, class Source>
TRACELET_DETAIL_INLINE constexpr auto name_value(Source&& source) {
  using captured = decltype(capture(std::forward<Source>(source)));
  return named_value<Key, captured>{capture(std::forward<Source>(source))};
}

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
