#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <tracelet/record/layout.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {

enum class dtype : std::uint8_t {
  f64,
  f32,
  f16,
  bf16,
  i8,
  i16,
  i32,
  i64,
  u8,
  u16,
  u32,
  u64,
  boolean
};

namespace detail {

struct dtype_facts {
  char name[5];
  std::uint8_t size;
};

constexpr dtype_facts facts_of(dtype type) noexcept {
  constexpr dtype_facts all[] = {{"f64", 8}, {"f32", 4}, {"f16", 2}, {"bf16", 2}, {"i8", 1},
                                 {"i16", 2}, {"i32", 4}, {"i64", 8}, {"u8", 1},   {"u16", 2},
                                 {"u32", 4}, {"u64", 8}, {"bool", 1}};
  return all[static_cast<std::size_t>(type)];
}

template <class T>
concept tensor_element =
    (std::integral<T> && sizeof(T) <= 8) || std::same_as<T, float> || std::same_as<T, double>;

template <tensor_element T>
constexpr dtype dtype_of() noexcept {
  if constexpr (std::same_as<T, bool>) return dtype::boolean;
  if constexpr (std::floating_point<T>) return sizeof(T) == 8 ? dtype::f64 : dtype::f32;
  auto const first = static_cast<int>(std::signed_integral<T> ? dtype::i8 : dtype::u8);
  return static_cast<dtype>(first + std::countr_zero(sizeof(T)));
}

/// A shape or strides, copied from a braced list or any range of integers.
struct extents {
  static constexpr std::size_t limit = 16;
  std::int64_t values[limit]{};
  std::size_t count = 0;  // may be past the limit, which makes the tensor invalid

  /// Takes any integer, since a braced list may not narrow a `size_t`.
  struct extent {
    constexpr extent(std::integral auto given) noexcept : value(static_cast<std::int64_t>(given)) {}
    constexpr explicit operator std::int64_t() const noexcept { return value; }
    std::int64_t value;
  };

  constexpr extents() = default;
  constexpr extents(std::initializer_list<extent> list) noexcept { assign(list); }
  template <class Range>
  requires requires(Range const& range) {
    { +*std::begin(range) } -> std::integral;
  }
  constexpr extents(Range const& range) noexcept { assign(range); }

  constexpr std::size_t size() const noexcept { return count < limit ? count : limit; }
  constexpr std::int64_t const* begin() const noexcept { return values; }
  constexpr std::int64_t const* end() const noexcept { return values + size(); }

 private:
  constexpr void assign(auto const& range) noexcept {
    for (auto const value : range) {
      if (count < limit) values[count] = static_cast<std::int64_t>(value);
      ++count;
    }
  }
};

}  // namespace detail

/// A view of a tensor in the CPU's memory. Strides count elements, and may be zero or negative;
/// without them the tensor is dense and row-major.
struct tensor {
  void const* data = nullptr;
  dtype type = dtype::f32;
  detail::extents shape, strides;

  constexpr tensor(void const* first, dtype element_type, detail::extents const& dimensions,
                   detail::extents const& steps = {}) noexcept
      : data(first), type(element_type), shape(dimensions), strides(steps) {}
  template <detail::tensor_element T>
  constexpr tensor(T const* first, detail::extents const& dimensions,
                   detail::extents const& steps = {}) noexcept
      : tensor(first, detail::dtype_of<T>(), dimensions, steps) {}
};

namespace detail {

inline float from_half(std::uint16_t half) noexcept {
  std::uint32_t const sign = (half & 0x8000U) << 16U;
  std::uint32_t const rest = half & 0x7FFFU;
  // A subnormal half is a normal float, so this holds where the CPU flushes subnormals too.
  if (rest < 0x0400) return static_cast<float>(rest) * (sign != 0 ? -0x1p-24F : 0x1p-24F);
  std::uint32_t const bias = rest >= 0x7C00 ? 0x7000'0000 : 0x3800'0000;
  return std::bit_cast<float>(sign | ((rest << 13U) + bias));
}

/// The element at `at`, which need not be aligned.
TRACELET_DETAIL_INLINE double read_element(dtype type, void const* at) noexcept {
  switch (type) {
    case dtype::f64: return get_raw<double>(at);
    case dtype::f32: return get_raw<float>(at);
    case dtype::f16: return from_half(get_raw<std::uint16_t>(at));
    case dtype::bf16: return std::bit_cast<float>(std::uint32_t{get_raw<std::uint16_t>(at)} << 16U);
    case dtype::i8: return get_raw<std::int8_t>(at);
    case dtype::i16: return get_raw<std::int16_t>(at);
    case dtype::i32: return get_raw<std::int32_t>(at);
    case dtype::i64: return static_cast<double>(get_raw<std::int64_t>(at));
    case dtype::u8: return get_raw<std::uint8_t>(at);
    case dtype::u16: return get_raw<std::uint16_t>(at);
    case dtype::u32: return get_raw<std::uint32_t>(at);
    case dtype::u64: return static_cast<double>(get_raw<std::uint64_t>(at));
    default: return get_raw<std::uint8_t>(at) != 0 ? 1 : 0;
  }
}

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
