#pragma once

#include <tracelet/io/say.hpp>
#include <tracelet/platform/process.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// The value of a setting that is on or off, or `otherwise` if it has none.
TRACELET_DETAIL_COLD inline bool switch_setting(char const* name, bool otherwise) noexcept {
  std::string_view const wanted = trim(platform::setting(name));
  bool meaning = false;
  for (std::string_view words = "on,off,1,0,true,false,yes,no"; !words.empty();) {
    meaning = !meaning;
    if (is_word(wanted, take_until(words, ','))) return meaning;
  }
  if (!wanted.empty())
    say({name, "=", wanted, TRACELET_DETAIL_TEXT(" is ignored: write on or off")});
  return otherwise;
}

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
