#pragma once

#include <concepts>
#include <string>
#include <string_view>
#include <tracelet/base/text.hpp>
#include <tracelet/base/utf8.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// A text as part of one file's name, on any system and without quoting in a shell. Letters of any
/// script stay.
class safe_name {
 public:
  TRACELET_DETAIL_COLD explicit safe_name(std::string_view text) noexcept {
    text = cut_text(text, sizeof name_);
    for (std::size_t length = 0; !text.empty(); text.remove_prefix(length)) {
      length = character_length(text);
      char const c = text[0];
      bool const is_control =
          length == 2 && c == '\xC2' && static_cast<unsigned char>(text[1]) < 0xA0;
      bool const stays = (length > 1 && !is_control) || (c >= 'a' && c <= 'z') ||
                         (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '-' || c == '+' ||
                         (c == '.' && size_ != 0 && name_[size_ - 1] != '.');
      if (length == 0) length = 1;
      size_ += copy_parts(name_ + size_, {stays ? std::string_view(text.data(), length) : "_"});
    }
  }

  operator std::string_view() const noexcept { return {name_, size_}; }

 private:
  char name_[160];  // leaves room for the rest within a name's 255 bytes
  std::size_t size_ = 0;
};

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
