#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <tracelet/base/text.hpp>
#include <tracelet/event/event.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// Whether an event is selected. Its category may be a list, such as "gpu,debug". With nothing
/// wanted, all are.
inline bool in_categories(std::string_view list, std::span<std::string const> wanted) {
  if (wanted.empty()) return true;
  for (;;) {
    std::size_t const comma = list.find(',');
    if (std::find(wanted.begin(), wanted.end(), trim(list.substr(0, comma))) != wanted.end()) {
      return true;
    }
    if (comma == std::string_view::npos) return false;
    list.remove_prefix(comma + 1);
  }
}

/// Clang's -ftime-trace ends with a made-up span for each name's total.
inline bool is_clang_total(event const& e) noexcept {
  return e.name.starts_with("Total ") && e.find("count") != nullptr && e.find("avg ms") != nullptr;
}

/// "ProfilerStep#7" becomes "ProfilerStep*", as in PyTorch's own tables.
inline std::string fold_step(std::string_view name) {
  std::size_t const mark = name.find_last_not_of("0123456789");
  bool const numbered = mark != std::string_view::npos && name[mark] == '#' && !name.ends_with('#');
  return numbered ? join({name.substr(0, mark), "*"}) : std::string(name);
}

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
