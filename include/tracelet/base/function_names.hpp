#pragma once

#include <cstddef>
#include <string_view>
#include <tracelet/base/compiler.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// The names that a site of TRACELET_FUNCTION holds in place of one. They share one text, such as
/// "Cache::get(int) at cache.cpp:12", behind a header: a mark of two bytes, and then where the own
/// name starts, its size, and the sizes of the usual name and of the signature, each plus one.
class function_names {
 public:
  static constexpr std::size_t header_size = 6;
  static constexpr char mark[] = "\xFF\x01";  // no text starts so

  /// The lengths of a name, from the one that is shown if it is not ambiguous.
  enum length : unsigned char { usual, with_parameters, with_place };

  /// `text` may be any site's name, also from a damaged file.
  TRACELET_DETAIL_INLINE constexpr explicit function_names(std::string_view text) noexcept
      : text_(text) {}

  TRACELET_DETAIL_INLINE constexpr bool is_function() const noexcept {
    return text_.size() > header_size && text_[0] == mark[0] && text_[1] == mark[1];
  }

  /// Any other site's name is the same at each length.
  TRACELET_DETAIL_INLINE constexpr std::string_view name(length wanted = usual) const noexcept {
    return part(0, wanted == with_place ? 0 : 4U + wanted);
  }
  /// Without scopes and template arguments: "get".
  TRACELET_DETAIL_INLINE constexpr std::string_view own_name() const noexcept { return part(2, 3); }

 private:
  /// Takes the places of two numbers in the header. With 0 the part reaches that end of the text.
  TRACELET_DETAIL_COLD constexpr std::string_view part(std::size_t start_at,
                                                       std::size_t size_at) const noexcept {
    if (!is_function()) return text_;
    std::size_t const whole = text_.size() - header_size;
    std::size_t const start = start_at != 0 ? static_cast<unsigned char>(text_[start_at] - 1) : 0;
    std::size_t const size = size_at != 0 ? static_cast<unsigned char>(text_[size_at] - 1) : whole;
    if (start + size > whole) return {};
    return {text_.data() + header_size + start, size};
  }

  std::string_view text_;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
