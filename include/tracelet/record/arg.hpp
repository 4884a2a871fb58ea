#pragma once

#include <concepts>
#include <cstdint>
#include <tracelet/record/name.hpp>
#include <tracelet/record/standard/capture_standard.hpp>
#include <type_traits>
#include <utility>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// `arg` for our own templates, which give it a parameter of theirs. Every file would compile a
/// call that depends on none, and those added up to a tenth of core.hpp's time.
template <class Parameter, fixed_string Key>
TRACELET_DETAIL_INLINE constexpr auto arg_in(auto const& content) {
  return name_value<Key>(content);
}

template <class... Args>
constexpr bool check_span_args() noexcept {
  static_assert((... && (named<Args> || asks_usage<Args>)),
                "tracelet: give each argument a key: tracelet::arg<\"key\">(value)");
  return true;
}

template <class... Args>
constexpr bool check_args() noexcept {
  static_assert(!asks_usage<Args...>,
                "tracelet: usage() is an argument of a scope or a span that stays on its thread, "
                "given where it begins");
  return check_span_args<Args...>();
}

template <class Text>
TRACELET_DETAIL_INLINE constexpr label make_label(Text const& text) noexcept {
  if constexpr (std::is_same_v<Text, label>) {
    return text;
  } else if constexpr (std::is_same_v<Text, numbered_name>) {
    return make_label(text.text);
  } else {
    return {view_text(text)};
  }
}

/// The same for an event of `Trace`, which need not copy an interned name.
template <class Trace, class Text>
TRACELET_DETAIL_INLINE label make_label_in(Text const& text) noexcept {
  if constexpr (std::is_same_v<Text, name>) {
    return name_access::label_in<Trace>(text);
  } else if constexpr (std::is_same_v<Text, numbered_name>) {
    label result = name_access::label_in<Trace>(text.text);
    result.text.length |= id_flag;
    result.id = text.id;
    return result;
  } else {
    return make_label(text);
  }
}

}  // namespace detail

/// An argument of an event. Text and ranges are copied when the event is recorded.
template <detail::fixed_string Key, class T>
TRACELET_DETAIL_INLINE constexpr auto arg(T&& source) requires(
    !detail::number<std::remove_cvref_t<T>>) {
  return detail::name_value<Key>(std::forward<T>(source));
}
/// Numbers go by value, so that bit-fields and members of packed structs can be given.
template <detail::fixed_string Key, detail::number T>
TRACELET_DETAIL_INLINE constexpr auto arg(T source) {
  return detail::name_value<Key>(std::move(source));
}

/// Arguments as one nested object.
template <class... Args>
TRACELET_DETAIL_INLINE constexpr auto fields(Args... args) {
  static_assert(detail::check_args<Args...>());
  return detail::make_group<'{', '}'>(std::move(args)...);
}

/// Arguments that draw an arrow from the event that has `flow_out(id)` to the later one that has
/// `flow_in(id)`. An event with both is a step on the way.
TRACELET_DETAIL_INLINE constexpr auto flow_out(std::uint64_t id) noexcept {
  return detail::named_value<"flow_out", detail::scalar_value<std::uint64_t, '>'>>{{id}};
}
TRACELET_DETAIL_INLINE constexpr auto flow_in(std::uint64_t id) noexcept {
  return detail::named_value<"flow_in", detail::scalar_value<std::uint64_t, '<'>>{{id}};
}

/// A run-time name with the number of its layer or operator, which filters can select by range.
/// The number is recorded as the argument "id".
template <class Text, std::integral Id>
TRACELET_DETAIL_INLINE constexpr detail::label with_id(Text const& text, Id id) noexcept {
  detail::label result{detail::view_text(text), static_cast<std::int64_t>(id)};
  result.text.length |= detail::id_flag;
  return result;
}
template <std::integral Id>
TRACELET_DETAIL_INLINE constexpr detail::numbered_name with_id(name text, Id id) noexcept {
  return {text, static_cast<std::int64_t>(id)};
}

}  // namespace TRACELET_ABI
}  // namespace tracelet
