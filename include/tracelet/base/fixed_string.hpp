#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <tracelet/base/settings.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// A string literal as a template argument. `Size` counts the final null character.
template <std::size_t Size>
struct fixed_string {
  char text[Size]{};

  constexpr fixed_string() = default;
  constexpr fixed_string(char const (&literal)[Size]) noexcept {
    for (std::size_t i = 0; i + 1 < Size; ++i) text[i] = literal[i];
  }

  /// Up to the first null character.
  constexpr std::string_view view() const noexcept { return text; }
  /// With any null characters inside it.
  constexpr std::string_view bytes() const noexcept { return {text, Size - 1}; }
};

/// Joins strings whole, with any null characters inside them.
template <std::size_t... Size>
constexpr auto concatenate(fixed_string<Size> const&... parts) noexcept {
  // In two steps, or nvcc would repeat the expression wherever it writes out a type of this size.
  constexpr std::size_t size = (1 + ... + (Size - 1));
  fixed_string<size> joined;
  std::size_t at = 0;
  [[maybe_unused]] auto const add = [&](auto const& part) {
    for (std::size_t i = 0; i + 1 < sizeof part.text; ++i) joined.text[at++] = part.text[i];
  };
  (add(parts), ...);
  return joined;
}

/// `Text` up to its first null character, which then counts as part of the string.
template <fixed_string Text>
constexpr auto terminated() noexcept {
  constexpr std::size_t size = Text.view().size() + 2;  // as in `concatenate`
  fixed_string<size> result;
  for (std::size_t i = 0; Text.text[i] != '\0'; ++i) result.text[i] = Text.text[i];
  return result;
}

constexpr fixed_string<2> letter(char c) noexcept {
  fixed_string<2> result;
  result.text[0] = c;
  return result;
}

/// FNV-1a.
constexpr std::uint64_t hash_text(std::string_view text,
                                  std::uint64_t hash = 0xCBF29CE484222325) noexcept {
  for (char const c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001B3;
  return hash * 0x100000001B3;  // marks the end, so that "ab", "c" differs from "a", "bc"
}

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
