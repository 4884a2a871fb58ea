#pragma once

#include <cwchar>
#include <locale>
#include <tracelet/record/values.hpp>

namespace tracelet::nvtx {

/// Wide text as UTF-8, whatever the program's locale. It ends at a character that is not Unicode.
class narrowed {
 public:
  explicit narrowed(wchar_t const* text) noexcept {
    static_assert(sizeof(wchar_t) == sizeof(char32_t));
    using converter = std::codecvt<char32_t, char8_t, std::mbstate_t>;
    char8_t* end = bytes_;
    if (text != nullptr) {
      auto const* next = reinterpret_cast<char32_t const*>(text);
      std::mbstate_t state{};
      std::use_facet<converter>(std::locale::classic())
          .out(state, next, next + std::wcslen(text), next, bytes_, std::end(bytes_) - 1, end);
    }
    *end = u8'\0';
  }

  char const* c_str() const noexcept { return reinterpret_cast<char const*>(bytes_); }

 private:
  char8_t bytes_[detail::text_limit + 8];  // past the limit, so that a cut is marked
};

}  // namespace tracelet::nvtx
