#pragma once

#include <tracelet/record/arg.hpp>

// Typed events, wherever Hana is on the include path. These small headers take a third of the time
// of <boost/hana.hpp>.
#if __has_include(<boost/hana/concept/struct.hpp>)
#include <boost/hana/concept/struct.hpp>
#include <boost/hana/first.hpp>
#include <boost/hana/fwd/map.hpp>
#include <boost/hana/fwd/tuple.hpp>
#include <boost/hana/second.hpp>
#include <boost/hana/unpack.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

template <class T>
concept hana_struct = boost::hana::Struct<T>::value;
template <class T, class Tag>
concept hana_container = std::same_as<typename boost::hana::tag_of<T>::type, Tag>;

template <class Key>
constexpr auto hana_key() noexcept {
  static_assert(
      requires { Key::c_str(); },
      "tracelet: the keys of a Hana map must be Hana strings, such as BOOST_HANA_STRING(\"key\")");
  constexpr std::string_view text = Key::c_str();
  fixed_string<text.size() + 1> key;
  for (std::size_t i = 0; i < text.size(); ++i) key.text[i] = text[i];
  return key;
}

template <class Pair>
inline constexpr auto hana_key_of =
    hana_key<std::remove_cvref_t<decltype(boost::hana::first(std::declval<Pair>()))>>();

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
      return hana::unpack(hana::accessors<T>(), [&](auto... members) {
        return fields(detail::name_value<detail::hana_key_of<decltype(members)>>(
            hana::second(members)(static_cast<Source&&>(source)))...);
      });
    } else if constexpr (detail::hana_container<T, hana::map_tag>) {
      return hana::unpack(std::forward<Source>(source), []<class... Pairs>(Pairs&&... pairs) {
        return fields(detail::name_value<detail::hana_key_of<Pairs>>(
            hana::second(std::forward<Pairs>(pairs)))...);
      });
    } else {
      return hana::unpack(std::forward<Source>(source), []<class... Items>(Items&&... items) {
        return detail::make_group<'(', ')'>(detail::capture(std::forward<Items>(items))...);
      });
    }
  }
};

}  // namespace TRACELET_ABI
}  // namespace tracelet
#endif
