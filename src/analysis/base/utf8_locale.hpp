#pragma once

#include <clocale>

#include "analysis/base/library.hpp"

namespace tracelet::analysis {

/// While it lives, the C library takes this thread's text for UTF-8. The "C" locale has only ASCII.
class utf8_locale {
 public:
  utf8_locale() noexcept {
    static locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    own_ = uselocale(utf8);
  }
  utf8_locale(utf8_locale const&) = delete;
  utf8_locale& operator=(utf8_locale const&) = delete;
  ~utf8_locale() { uselocale(own_); }

 private:
  locale_t own_;
};

}  // namespace tracelet::analysis
