#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <tracelet/base/fixed_string.hpp>
#include <tracelet/base/utf8.hpp>
#include <tracelet/record/layout.hpp>
#include <type_traits>

// Arguments, ready to be copied into a record. Each has a constant `schema`, which is stored once
// with its site, and `size()` and `put(at)` for its bytes.
//
//   c s i l, C S I L   signed and unsigned integers of 1, 2, 4 and 8 bytes
//   q Q                the same of 16 bytes
//   b f d p            bool, float, double, pointer
//   > <                the id of a flow that leaves, or arrives
//   t                  text: a 2-byte length with flags, then the bytes
//   n                  the event's name, as text or as the 4-byte id of an interned name, and then
//                      the number of `with_id`; the length's flags say which
//   [ X                an array of X: a 2-byte count with flags, then the elements
//   m t X              the same for an object, whose members are each a key and an X
//   : key\0 X          X with a key
//   ? X                a byte, and X if that is not 0
//   { X ... }          an object; a site's schema is the members of one
//   ( X ... )          an array of mixed types
//   | ?X ... )         the one of these that is present, or null

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

inline constexpr std::size_t text_limit = 4096;  // bytes
inline constexpr std::size_t range_limit = 256;  // elements

inline constexpr std::uint16_t length_mask = 0x1FFF;
inline constexpr std::uint16_t cut_flag = 0x2000;
inline constexpr std::uint16_t null_flag = 0x4000;
inline constexpr std::uint16_t id_flag = 0x8000;
inline constexpr std::uint16_t interned_flags = null_flag | cut_flag;

/// The name of a track that is `on_thread`: a NUL, and then the thread's id.
inline constexpr std::size_t thread_track_name_size = 5;

/// The text of the interned name with the id 0.
inline constexpr std::string_view not_interned = "(not interned)";

template <class V>
concept value = requires(V const& v, std::byte* at) {
  V::schema;
  v.size();
  v.put(at);
};

template <class T>
constexpr char scalar_code() noexcept {
  if constexpr (std::is_same_v<T, bool>) return 'b';
  if constexpr (std::is_floating_point_v<T>) return sizeof(T) == 4 ? 'f' : 'd';
  return (std::is_signed_v<T> ? "csil" : "CSIL")[std::countr_zero(sizeof(T))];
}

template <class T, char Code = scalar_code<T>()>
struct scalar_value {
  static constexpr auto schema = letter(Code);
  T number;

  TRACELET_DETAIL_INLINE static constexpr std::size_t size() noexcept { return sizeof(T); }
  TRACELET_DETAIL_INLINE std::byte* put(std::byte* at) const noexcept {
    return put_raw(at, number);
  }
};

/// Out of line, or GCC would expand it to a slow `rep movs` at every site.
TRACELET_DETAIL_NOINLINE inline void copy_any_text(std::byte* to, char const* from,
                                                   std::size_t size) noexcept {
  std::memcpy(to, from, size);
}

/// Below `null_flag`, which callers tell the compiler so that it drops the tests of the higher
/// flags.
TRACELET_DETAIL_NOINLINE constexpr std::size_t cut_length(std::string_view text) noexcept {
  return cut_text(text, text_limit).size() | cut_flag;
}

/// Most text is short, and for that two overlapping moves beat a call of memcpy.
TRACELET_DETAIL_INLINE void copy_text(std::byte* to, char const* from, std::size_t size) noexcept {
  if (size >= 8 && size <= 16) {
    std::memcpy(to, from, 8);
    std::memcpy(to + size - 8, from + size - 8, 8);
  } else {
    copy_any_text(to, from, size);
  }
}

struct text_value {
  static constexpr fixed_string schema = "t";
  char const* data = "";
  std::size_t length = null_flag;  // with its flags

  constexpr text_value() = default;
  TRACELET_DETAIL_INLINE constexpr explicit text_value(std::string_view text) noexcept
      : data(text.data() != nullptr ? text.data() : ""),
        length(TRACELET_DETAIL_LIKELY(text.size() <= text_limit) ? text.size()
                                                                 : cut_length(text) % null_flag) {}

  TRACELET_DETAIL_INLINE constexpr std::string_view view() const noexcept {
    return {data, length & length_mask};
  }
  TRACELET_DETAIL_INLINE constexpr std::size_t size() const noexcept { return 2 + view().size(); }
  TRACELET_DETAIL_INLINE std::byte* put(std::byte* at) const noexcept {
    copy_text(put_raw(at, static_cast<std::uint16_t>(length)), data, view().size());
    return at + size();
  }
};

struct runtime_site;

/// A name given at run time, and perhaps an id.
struct label {
  static constexpr fixed_string schema = "n";
  text_value text;  // of an interned name, only the flags
  std::int64_t id = 0;
  bool is_interned = false;  // a constant at each site, so that only one way is compiled
  std::uint32_t interned = 0;
  runtime_site* entry = nullptr;  // of an interned name

  TRACELET_DETAIL_INLINE constexpr bool has_id() const noexcept {
    return (text.length & id_flag) != 0;
  }
  TRACELET_DETAIL_INLINE std::size_t size() const noexcept {
    return (is_interned ? 2 + sizeof interned : text.size()) + (has_id() ? sizeof id : 0);
  }
  TRACELET_DETAIL_INLINE std::byte* put(std::byte* at) const noexcept {
    if (is_interned) {
      at = put_raw(at, static_cast<std::uint16_t>(interned_flags | (text.length & id_flag)));
      at = put_raw(at, interned);
    } else {
      at = text.put(at);
    }
    return has_id() ? put_raw(at, id) : at;
  }
};

/// `Range` is a reference, or a temporary that is kept. `Element` is the value of each number.
template <class Range, class Element, std::size_t Limit = range_limit>
struct range_value {
  static constexpr auto schema = concatenate(letter('['), Element::schema);
  Range range;

  constexpr std::size_t count() const noexcept {
    auto const all = static_cast<std::size_t>(std::size(range));
    return all < Limit ? all : Limit;
  }
  std::size_t size() const noexcept { return 2 + count() * Element::size(); }
  std::byte* put(std::byte* at) const noexcept {
    std::size_t left = count();
    bool const cut = left < static_cast<std::size_t>(std::size(range));
    at = put_raw(at, static_cast<std::uint16_t>(left | (cut ? cut_flag : 0U)));
    for (auto it = std::begin(range); left != 0; ++it, --left) {
      at = Element{static_cast<decltype(Element::number)>(*it)}.put(at);
    }
    return at;
  }
};

template <fixed_string Key, class Value>
struct named_value {
  static constexpr auto schema = concatenate(letter(':'), terminated<Key>(), Value::schema);
  static constexpr bool is_named = true;
  Value content;

  TRACELET_DETAIL_INLINE std::size_t size() const noexcept { return content.size(); }
  TRACELET_DETAIL_INLINE std::byte* put(std::byte* at) const noexcept { return content.put(at); }
};

/// The first value of an async span's records.
using async_id = named_value<"", scalar_value<std::uint64_t>>;

template <class V>
concept named = V::is_named;

/// What `usage()` gives. It has no bytes: its figures are added at the span's end.
struct usage_request {
  static constexpr fixed_string schema = "";

  TRACELET_DETAIL_INLINE static constexpr std::size_t size() noexcept { return 0; }
  TRACELET_DETAIL_INLINE static std::byte* put(std::byte* at) noexcept { return at; }
};

template <class... Args>
inline constexpr bool asks_usage = (... || std::is_same_v<Args, usage_request>);

/// Values in a row: a tuple, without the header for one.
template <class... Values>
struct value_row {
  TRACELET_DETAIL_INLINE static std::size_t size() noexcept { return 0; }
  TRACELET_DETAIL_INLINE static std::byte* put(std::byte* at) noexcept { return at; }
};
template <class First, class... Rest>
struct value_row<First, Rest...> {
  First first;
  value_row<Rest...> rest;

  TRACELET_DETAIL_INLINE constexpr explicit value_row(First&& head, Rest&&... tail)
      : first(static_cast<First&&>(head)), rest{static_cast<Rest&&>(tail)...} {}

  TRACELET_DETAIL_INLINE std::size_t size() const noexcept { return first.size() + rest.size(); }
  TRACELET_DETAIL_INLINE std::byte* put(std::byte* at) const noexcept {
    return rest.put(first.put(at));
  }
};

template <char Open, char Close, class... Values>
struct group_value : value_row<Values...> {
  static constexpr auto schema = concatenate(letter(Open), Values::schema..., letter(Close));
  using value_row<Values...>::value_row;
};

template <char Open, char Close, class... Values>
TRACELET_DETAIL_INLINE constexpr auto make_group(Values... values) {
  return group_value<Open, Close, Values...>{static_cast<Values&&>(values)...};
}

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
