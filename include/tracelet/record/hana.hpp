#pragma once

#include <tracelet/record/arg.hpp>

// Typed events, wherever Hana is on the include path. Only its declarations are included, since
// every file parses them: the header of a user's container has the `_impl` that we call for it.
#if __has_include(<boost/hana/concept/struct.hpp>)
#include <boost/hana/concept/struct.hpp>
#include <boost/hana/fwd/first.hpp>
#include <boost/hana/fwd/map.hpp>
#include <boost/hana/fwd/second.hpp>
#include <boost/hana/fwd/tuple.hpp>
#include <boost/hana/fwd/unpack.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

template <class T>
concept hana_struct = boost::hana::Struct<T>::value;
template <class T, class Tag>
concept hana_container = std::same_as<typename boost::hana::tag_of<T>::type, Tag>;

template <class T>
using hana_tag = typename boost::hana::tag_of<T>::type;

template <class Pair>
constexpr decltype(auto) hana_first(Pair&& pair) {
  return boost::hana::first_impl<hana_tag<Pair>>::apply(std::forward<Pair>(pair));
}
template <class Pair>
constexpr decltype(auto) hana_second(Pair&& pair) {
  return boost::hana::second_impl<hana_tag<Pair>>::apply(std::forward<Pair>(pair));
}
template <class Container>
constexpr auto hana_unpack(Container&& container, auto const& use) {
  return boost::hana::unpack_impl<hana_tag<Container>>::apply(std::forward<Container>(container),
                                                              use);
}

template <class Key>
constexpr auto hana_key() noexcept {
  static_assert(
      requires { Key::c_str(); },
      "tracelet: the keys of a Hana map must be Hana strings, such as BOOST_HANA_STRING(\"key\")");
  constexpr std::string_view text = Key::c_str();
  constexpr std::size_t size = text.size() + 1;  // as in `concatenate`
  fixed_string<size> key;
  for (std::size_t i = 0; i < text.size(); ++i) key.text[i] = text[i];
  return key;
}

template <class Pair>
inline constexpr auto hana_key_of =
    hana_key<std::remove_cvref_t<decltype(hana_first(std::declval<Pair>()))>>();

}  // namespace detail

/// A struct or a map becomes an object, with its keys in the site's schema. A tuple becomes an
/// array.
template <class T>
requires detail::hana_struct<T> || detail::hana_container<T, boost::hana::map_tag> ||
    detail::hana_container<T, boost::hana::tuple_tag>
struct arg_traits<T> {
  template <class Source>
  static constexpr auto convert(Source&& source) {
    namespace hana = boost::hana;
    if constexpr (detail::hana_struct<T>) {
      // Each accessor moves its own member, if any, and leaves the others.
      return detail::hana_unpack(hana::accessors<T>(), [&](auto... members) {
        return fields(detail::name_value<detail::hana_key_of<decltype(members)>>(
            detail::hana_second(members)(static_cast<Source&&>(source)))...);
      });
    } else if constexpr (detail::hana_container<T, hana::map_tag>) {
      return detail::hana_unpack(std::forward<Source>(source),
                                 []<class... Pairs>(Pairs&&... pairs) {
                                   return fields(detail::name_value<detail::hana_key_of<Pairs>>(
                                       detail::hana_second(std::forward<Pairs>(pairs)))...);
                                 });
    } else {
      return detail::hana_unpack(
          std::forward<Source>(source), []<class... Items>(Items&&... items) {
            return detail::make_group<'(', ')'>(detail::capture(std::forward<Items>(items))...);
          });
    }
  }
};

}  // namespace TRACELET_ABI
}  // namespace tracelet
#endif
