#pragma once

#include <concepts>
#include <string>
#include <string_view>
#include <tracelet/base/text.hpp>
#include <tracelet/base/utf8.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// `text` as part of one file's name, on any system and without quoting in a shell. Letters of any
/// script stay.
TRACELET_DETAIL_COLD inline std::string safe_name(std::string_view text) {
  constexpr std::size_t limit = 160;  // leaves room for the rest within a name's 255 bytes
  text = cut_text(text, limit);
  std::string name;
  for (std::size_t length = 0; !text.empty(); text.remove_prefix(length)) {
    length = character_length(text);
    char const c = text[0];
    bool const is_control =
        length == 2 && c == '\xC2' && static_cast<unsigned char>(text[1]) < 0xA0;
    bool const stays = (length > 1 && !is_control) || (c >= 'a' && c <= 'z') ||
                       (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '-' || c == '+' ||
                       (c == '.' && !name.empty() && name.back() != '.');
    if (length == 0) length = 1;
    name.append(stays ? std::string_view(text.data(), length) : "_");
  }
  return name;
}

}  // namespace detail

/// "trace-NAME-rankRANK.json.gz", without ".gz" in a build without zlib.
template <std::integral Rank>
std::string trace_file_name(std::string_view name, Rank rank) {
  return detail::join({"trace-", detail::safe_name(name), "-rank", std::to_string(rank),
                       TRACELET_DETAIL_ZLIB ? ".json.gz" : ".json"});
}
template <std::integral Rank>
std::string trace_file_name(char const* name, Rank rank) {
  return trace_file_name(std::string_view(name != nullptr ? name : ""), rank);
}

}  // namespace TRACELET_ABI
}  // namespace tracelet
