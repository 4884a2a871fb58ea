#pragma once

#include <tracelet/record/capture.hpp>
#include <tracelet/record/standard/choice_value.hpp>
#include <tracelet/record/standard/concepts.hpp>
#include <tracelet/record/standard/packed_values.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

template <class Source>
using captured_t = decltype(capture(std::declval<Source>()));

template <class... Named>
constexpr auto make_object(Named... members) {
  return make_group<'{', '}'>(std::move(members)...);
}

/// "ms", or for a period that has no name, such as a frame's, "1/30s".
template <class Period>
inline constexpr auto unit_name = [] {
  struct unit {
    std::intmax_t num, den;
    char const* name;
  };
  fixed_string<44> text;
  char* at = text.text;
  for (unit const known :
       {unit{1, 1'000'000'000, "ns"}, unit{1, 1'000'000, "us"}, unit{1, 1'000, "ms"},
        unit{1, 1, "s"}, unit{60, 1, "min"}, unit{3'600, 1, "h"}, unit{86'400, 1, "d"}}) {
    if (known.num != Period::num || known.den != Period::den) continue;
    for (char const c : std::string_view(known.name)) *at++ = c;
    return text;
  }
  auto const put = [&at](std::intmax_t number, char ending) {
    std::intmax_t unit = 1;
    while (number / unit >= 10) unit *= 10;
    for (; unit != 0; unit /= 10) *at++ = static_cast<char>('0' + number / unit % 10);
    *at++ = ending;
  };
  if (Period::den != 1) put(Period::num, '/');
  put(Period::den != 1 ? Period::den : Period::num, 's');
  return text;
}();

/// A type of its own, because nvcc cannot write out a string that one template gave to another.
template <class Period, class Count>
struct duration_value : Count {
  static constexpr auto schema = concatenate(
      letter('{'), letter(':'), terminated<unit_name<Period>>(), Count::schema, letter('}'));
};

template <class T>
auto capture_range(T const& range) {
  if constexpr (requires {
                  requires map_like<T> &&
                      captured_t<typename T::key_type const&>::schema.view() == "t";
                }) {
    packed_list<'m', captured_t<typename T::key_type const&>,
                captured_t<typename T::mapped_type const&>>
        members;
    for (auto const& member : range) {
      if (!members.add(capture(member.first), capture(member.second))) break;
    }
    return members;
  } else {
    packed_list<'[', captured_t<element_t<T> const&>> elements;
    for (element_t<T> const& element : range) {
      if (!elements.add(capture(element))) break;
    }
    return elements;
  }
}

template <std::size_t Index, class Source>
constexpr decltype(auto) get_part(Source&& source) {
  if constexpr (requires { source.template get<Index>(); }) {
    return std::forward<Source>(source).template get<Index>();
  } else {
    return get<Index>(std::forward<Source>(source));
  }
}

/// A temporary may give only a reference to a part that it `Owns`, which must then be copied.
template <bool Owns, class Part>
auto capture_part(Part&& part) {
  if constexpr (Owns && std::is_lvalue_reference_v<Part> &&
                std::copy_constructible<std::remove_cvref_t<Part>>) {
    return capture(std::remove_cvref_t<Part>(part));
  } else {
    return capture(std::forward<Part>(part));
  }
}

template <class Source, std::size_t Index>
inline constexpr bool owns_element =
    !std::is_lvalue_reference_v<Source> &&
    !std::is_reference_v<std::tuple_element_t<Index, std::remove_cvref_t<Source>>>;

// Each part is moved on its own, and leaves the others.
template <class Source, std::size_t... Index>
auto capture_tuple([[maybe_unused]] Source&& source, std::index_sequence<Index...> /*all*/) {
  return make_group<'(', ')'>(
      capture_part<owns_element<Source, Index>>(get_part<Index>(static_cast<Source&&>(source)))...);
}

template <std::size_t Index, class Source>
auto capture_alternative(Source&& source) {
  return maybe((source.index)() == Index,
               [&] { return capture(get_part<Index>(std::forward<Source>(source))); });
}

template <class Source, std::size_t... Index>
auto capture_variant(Source&& source, std::index_sequence<Index...> /*all*/) {
  return make_choice(capture_alternative<Index>(static_cast<Source&&>(source))...);
}

template <template <class...> class Variant, class... Types>
constexpr auto alternatives_of(Variant<Types...> const& /*variant*/) noexcept {
  return std::index_sequence_for<Types...>();
}

/// An `expected` that has no value has an error.
template <class Source>
auto capture_optional(Source&& source) {
  bool const has_value = source.has_value();
  auto const content = [&] {
    return capture_part<!std::is_lvalue_reference_v<Source>>(*static_cast<Source&&>(source));
  };
  if constexpr (requires { source.error(); }) {
    auto const error = [&] {
      return make_object(name_value<"error">(static_cast<Source&&>(source).error()));
    };
    return make_choice(maybe(has_value, content), maybe(!has_value, error));
  } else {
    return make_choice(maybe(has_value, content));
  }
}

template <class T>
auto capture_wide(T const& source) noexcept {
  if constexpr (wide_string<T>) {
    return wide_text(source.data(), source.size(), false);
  } else {
    return wide_text(source, std::is_bounded_array_v<T> ? std::extent_v<T> : SIZE_MAX, true);
  }
}

/// The types that are made of others. A result holds no reference into a temporary.
template <class Source>
struct composite {
  using T = std::remove_cvref_t<Source>;

  static auto take(Source&& source) {
    if constexpr (wide_string<T> || wide_pointer<T>) {
      return capture_wide(source);
    } else if constexpr (huge_integer<T>) {
      return scalar_value<T, (T(-1) < 0 ? 'q' : 'Q')>{source};
    } else if constexpr (native_path<T>) {
      using text = std::remove_cvref_t<decltype(source.native())>;
      using kept = std::conditional_t<std::is_lvalue_reference_v<Source>, text const&, text>;
      return capture(static_cast<kept>(source.native()));
    } else if constexpr (duration_like<T>) {
      return duration_value<typename T::period, captured_t<typename T::rep>>{
          capture(source.count())};
    } else if constexpr (time_point_like<T>) {
      return capture(source.time_since_epoch());
    } else if constexpr (error_code_like<T>) {
      return make_object(name_value<"category">(source.category().name()),
                         name_value<"value">(source.value()));
    } else if constexpr (complex_like<T>) {
      return make_object(name_value<"real">(source.real()), name_value<"imag">(source.imag()));
    } else if constexpr (atomic_like<T>) {
      return capture(source.load());
    } else if constexpr (smart_pointer<T>) {
      return address_value(source.get());
    } else if constexpr (weak_pointer<T>) {
      return address_value(source.lock().get());
    } else if constexpr (reference_like<T>) {
      return capture(source.get());
    } else if constexpr (optional_like<T>) {
      return capture_optional(std::forward<Source>(source));
    } else if constexpr (variant_like<T>) {
      return capture_variant(std::forward<Source>(source), decltype(alternatives_of(source))());
    } else if constexpr (requires { requires !std::same_as<element_t<T>, T>; }) {
      return capture_range(source);
    } else if constexpr (tuple_like<T>) {
      return capture_tuple(std::forward<Source>(source),
                           std::make_index_sequence<std::tuple_size<T>::value>());
    } else if constexpr (half_float<T>) {
      return capture(static_cast<float>(source));
    } else {
      static_assert(nothing_like<T>,
                    "tracelet: arg does not know this type, and calls no operator<< or formatter, "
                    "since recording never formats. Give its members, as in "
                    "fields(arg<\"x\">(p.x)), or specialize tracelet::arg_traits<T> with 'static "
                    "auto convert(T const&)'.");
      return text_value();
    }
  }
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
