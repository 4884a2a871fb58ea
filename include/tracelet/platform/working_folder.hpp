#pragma once

#include <tracelet/base/types.hpp>
#include <tracelet/platform/file.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail::platform {

/// The working folder at one moment, with a separator at its end. Empty if it is not known. It
/// needs no heap where `storage::fixed` promises that.
class working_folder {
 public:
  // Not `= default`, which would zero the text.
  working_folder() noexcept {}  // NOLINT(modernize-use-equals-default)

  TRACELET_DETAIL_COLD void note() noexcept {
    size_ = 0;
#if TRACELET_DETAIL_POSIX
    if (::getcwd(text_, sizeof text_ - 1) != nullptr) size_ = std::strlen(text_);
#else
    ignore_exceptions([&] {
      text_buffer const path = follow_links(".");
      if (is_absolute(path.c_str())) size_ = path.view().copy(text_, sizeof text_ - 1);
    });
#endif
    if (size_ != 0 && !is_separator(text_[size_ - 1])) text_[size_++] = '/';
  }

  std::string_view view() const noexcept { return {text_, size_}; }

 private:
  std::size_t size_ = 0;
  char text_[4096];
};

}  // namespace detail::platform
}  // namespace TRACELET_ABI
}  // namespace tracelet
