#pragma once

#include <string_view>
#include <tracelet/record/layout.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// The bytes that follow an entry.
template <class Entry>
TRACELET_DETAIL_INLINE char* text_after(Entry* entry) noexcept {
  return reinterpret_cast<char*>(entry + 1);
}

/// Takes a site's description apart. Whatever is missing from it is empty.
TRACELET_DETAIL_COLD inline site_view view_site(std::string_view description,
                                                std::string_view file) noexcept {
  site_view site{site_kind::instant, 0, {}, {}, {}, file};
  if (description.size() < 5) return site;
  site.kind = static_cast<site_kind>(description[0]);
  for (std::size_t i = 4; i > 0; --i) {
    site.line = site.line << 8U | static_cast<unsigned char>(description[i]);
  }
  description.remove_prefix(5);
  for (std::string_view* const part : {&site.name, &site.category}) {
    std::size_t const end = description.find('\0');
    if (end == std::string_view::npos) return site;
    *part = {description.data(), end};
    description.remove_prefix(end + 1);
  }
  site.schema = description;
  return site;
}

inline site_view view_entry(site_entry& entry) noexcept {
  char const* const text = text_after(&entry);
  return view_site({text, entry.description_size},
                   {text + entry.description_size, entry.file_size});
}

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
