#pragma once

#include <fmt/core.h>

#include <boost/locale/encoding_utf.hpp>
#include <cwctype>
#include <set>

#include "analysis/base/utf8_locale.hpp"

namespace tracelet::analysis {

/// Names the arguments' columns in turn. DuckDB and Spark ignore case, so of "N" and "n" the later
/// is "arg.n_2".
class column_names {
 public:
  std::string add(std::string_view key) {
    std::string name = fmt::format("arg.{}", key);
    for (int count = 2; !taken_.insert(folded(name)).second; ++count)
      name = fmt::format("arg.{}_{}", key, count);
    return name;
  }

 private:
  static std::wstring folded(std::string const& name) {
    utf8_locale const any_letters;
    std::wstring letters = boost::locale::conv::utf_to_utf<wchar_t>(name);
    for (wchar_t& letter : letters)
      letter = static_cast<wchar_t>(std::towlower(static_cast<wint_t>(letter)));
    return letters;
  }

  std::set<std::wstring> taken_;
};

}  // namespace tracelet::analysis
