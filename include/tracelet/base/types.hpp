#pragma once

#include <cstdint>
#include <string_view>
#include <tracelet/base/compiler.hpp>
#include <tracelet/base/fixed_string.hpp>
#include <type_traits>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

template <class...>
inline constexpr bool always_false = false;

/// For work whose failure there is nobody to tell of, and that must not reach the host.
template <class Action>
TRACELET_DETAIL_INLINE void ignore_exceptions(Action const& action) noexcept {
#if TRACELET_DETAIL_EXCEPTIONS
  try {
    action();
  } catch (...) {
  }
#else
  action();
#endif
}

template <class... Ts>
struct type_list {
  /// Only for `decltype`.
  template <class... More>
  type_list<Ts..., More...> operator+(type_list<More...>) const;
};

/// The first of the types that is not `void`, or `void`.
template <class... Ts>
struct first_present : std::type_identity<void> {};
template <class T, class... Ts>
struct first_present<T, Ts...>
    : std::conditional_t<std::is_void_v<T>, first_present<Ts...>, std::type_identity<T>> {};
template <class... Ts>
using first_present_t = typename first_present<Ts...>::type;

template <class T>
constexpr std::string_view type_name() noexcept {
  return TRACELET_DETAIL_SIGNATURE;
}

/// A hash of types that is the same in every file and library. Clang 14 leaves the end of long
/// strings out of a type's name, so a policy that holds some also has their hash as `salt`.
template <class... Ts>
constexpr std::uint64_t type_hash() noexcept {
  std::uint64_t hash = 0;
  [[maybe_unused]] auto const add = [&]<class T>(std::type_identity<T>) {
    if constexpr (requires { T::salt; }) hash ^= T::salt;
    hash = hash_text(type_name<T>(), hash + 1);
  };
  (add(std::type_identity<Ts>{}), ...);
  return hash;
}

/// Whether another file may have a different type of the same name: compilers call an unnamed
/// namespace "anonymous".
template <class T>
constexpr bool is_file_local() noexcept {
  std::string_view const name = type_name<T>();
  for (std::size_t at = 1; at < name.size(); ++at) {
    bool const after_bracket = name[at - 1] == '{' || name[at - 1] == '(' || name[at - 1] == '`';
    if (after_bracket && name.substr(at).starts_with("anonymous")) return true;
  }
  return false;
}

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
