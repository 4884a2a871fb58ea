#pragma once

#include <concepts>
#include <cstddef>
#include <type_traits>
#include <utility>

// The standard library's types, and others like them, known by what they can do. So none of their
// headers is needed.

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

template <class T>
concept wide_character =
    std::same_as<T, wchar_t> || std::same_as<T, char16_t> || std::same_as<T, char32_t>;

template <class T>
concept wide_pointer = std::is_pointer_v<std::decay_t<T>> &&
    wide_character<std::remove_const_t<std::remove_pointer_t<std::decay_t<T>>>>;

template <class T>
concept wide_string = wide_character<typename T::traits_type::char_type> &&
    requires(T const& text) {
  text.data() + text.size();
};

#ifdef __SIZEOF_INT128__
__extension__ using widest_signed = __int128;
__extension__ using widest_unsigned = unsigned __int128;

template <class T>
concept huge_integer = std::same_as<T, widest_signed> || std::same_as<T, widest_unsigned>;
#else
template <class T>
concept huge_integer = false;
#endif

/// The compilers' own, and the classes of CUDA, Eigen and PyTorch.
template <class T>
concept half_float = sizeof(T) == 2 && requires(T const& number) {
  static_cast<float>(number);
};

template <class T>
concept native_path = requires(T const& path) {
  path.native().c_str();
  path.filename();
};

template <class T>
concept duration_like = requires(T const& length) {
  length.count();
  T::period::num;
};

template <class T>
concept time_point_like = requires(T const& time) {
  time.time_since_epoch();
};

template <class T>
concept error_code_like = requires(T const& error) {
  error.value();
  error.category().name();
};

template <class T>
concept complex_like = requires(T const& number) {
  number.real() * number.imag();
  typename T::value_type;
};

template <class T>
concept atomic_like = requires(T const& shared) {
  shared.load();
  shared.is_lock_free();
};

template <class T>
concept smart_pointer = requires(T const& pointer) {
  { pointer.get() } -> std::convertible_to<typename T::element_type const volatile*>;
};

template <class T>
concept weak_pointer = requires(T const& pointer) {
  { pointer.lock() } -> smart_pointer;
};

template <class T>
concept reference_like = !std::same_as<std::unwrap_reference_t<T>, T>;

template <class T>
concept optional_like = requires(T const& content) {
  content.has_value();
  content.value();
};

template <class T>
concept variant_like = requires(T const& content) {
  (content.index)();  // Xlib has a macro of that name
  content.valueless_by_exception();
};

template <class T>
concept tuple_like = requires {
  std::tuple_size<T>::value;
};

/// One whose keys cannot repeat.
template <class T>
concept map_like = requires(T const& map, typename T::key_type const& key) {
  { map.at(key) } -> std::convertible_to<typename T::mapped_type const&>;
};

/// Such as `monostate`. An empty class that cannot be compared is rather a tag or a function.
template <class T>
concept nothing_like = std::is_empty_v<T> && std::totally_ordered<T> && !requires(T const& empty) {
  empty + 0;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
