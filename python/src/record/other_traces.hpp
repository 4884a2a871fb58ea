#pragma once

#include <dlfcn.h>
#include <link.h>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace tracelet::python {

/// The loaded libraries that export a trace other than the one with this gate. Another version of
/// tracelet knows nothing of this one, so only the name of its symbol can tell.
inline std::set<std::string> libraries_with_other_traces(void const* own_gate) {
  using symbols = std::set<std::pair<std::string, std::string>>;  // each in its library
  auto const collect = [](dl_phdr_info* library, std::size_t /*size*/, void* into) {
    for (ElfW(Phdr) const& header : std::span(library->dlpi_phdr, library->dlpi_phnum)) {
      if (header.p_type != PT_DYNAMIC) continue;
      ElfW(Addr) start = 0;
      std::size_t size = 0;
      for (auto const* entry =
               reinterpret_cast<ElfW(Dyn) const*>(library->dlpi_addr + header.p_vaddr);
           entry->d_tag != DT_NULL; ++entry) {
        if (entry->d_tag == DT_STRTAB) start = entry->d_un.d_ptr;
        if (entry->d_tag == DT_STRSZ) size = entry->d_un.d_val;
      }
      // glibc has relocated it, and musl has not.
      std::string_view const names(
          reinterpret_cast<char const*>(start < library->dlpi_addr ? start + library->dlpi_addr
                                                                   : start),
          size);
      for (std::size_t at = 0; (at = names.find("_ZN8tracelet", at)) != std::string_view::npos;
           ++at) {
        std::string_view const name = names.data() + at;
        if (name.ends_with("4gateE"))
          static_cast<symbols*>(into)->emplace(library->dlpi_name, name);
      }
    }
    return 0;
  };
  symbols gates;
  ::dl_iterate_phdr(collect, &gates);
  std::set<std::string> others;
  for (auto const& [path, name] : gates) {
    void* const library = ::dlopen(path.empty() ? nullptr : path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    if (library == nullptr) continue;
    void const* const global = ::dlsym(RTLD_DEFAULT, name.c_str());
    bool const is_own = global == own_gate || ::dlsym(library, name.c_str()) == own_gate;
    ::dlclose(library);
    if (!is_own) others.insert(path.empty() ? "the program" : path);
  }
  return others;
}

}  // namespace tracelet::python
