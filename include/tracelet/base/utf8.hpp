#pragma once

#include <cstddef>
#include <string_view>
#include <tracelet/base/compiler.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// U+FFFD, which stands for each byte that is not part of a valid character.
inline constexpr std::string_view replacement_character = "\xEF\xBF\xBD";
/// U+2026, which ends text that was cut.
inline constexpr std::string_view ellipsis = "\xE2\x80\xA6";

constexpr bool is_continuation(char c) noexcept {
  return (static_cast<unsigned char>(c) & 0xC0U) == 0x80U;
}

/// The length of the valid character that starts `text`, or 0. `text` is not empty.
constexpr std::size_t character_length(std::string_view text) noexcept {
  auto const lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return 1;
  std::size_t const length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  if (lead < 0xC2 || lead > 0xF4 || text.size() < length) return 0;
  for (std::size_t i = 1; i < length; ++i) {
    if (!is_continuation(text[i])) return 0;
  }
  // Overlong forms, surrogates and values past U+10FFFF show in the second byte.
  auto const second = static_cast<unsigned char>(text[1]);
  bool const illegal = (lead == 0xE0 && second < 0xA0) || (lead == 0xED && second > 0x9F) ||
                       (lead == 0xF0 && second < 0x90) || (lead == 0xF4 && second > 0x8F);
  return illegal ? 0 : length;
}

/// The longest start of `text` that has at most `limit` bytes and splits no character.
constexpr std::string_view cut_text(std::string_view text, std::size_t limit) noexcept {
  if (text.size() <= limit) return text;
  std::size_t size = limit;
  while (size > 0 && size + 3 > limit && is_continuation(text[size])) --size;
  return {text.data(), size};
}

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
