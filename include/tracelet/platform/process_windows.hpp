#pragma once

#include <tracelet/platform/win32.hpp>

#if TRACELET_DETAIL_WINDOWS
#include <cstdint>
#include <iterator>
#include <tracelet/base/types.hpp>
#include <tracelet/platform/atomic.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail::platform {

inline std::uint32_t process_id() noexcept { return win32::GetCurrentProcessId(); }
inline std::uint32_t thread_id() noexcept { return win32::GetCurrentThreadId(); }

TRACELET_DETAIL_COLD inline std::string_view host_name(std::span<char> buffer) noexcept {
  wchar_t name[64];
  auto size = static_cast<win32::dword>(std::size(name));
  return win32::GetComputerNameW(name, &size) != 0 ? win32::to_utf8({name, size}, buffer) : "";
}

/// Not GetModuleFileName, which may wait for the loader's lock while we hold ours.
TRACELET_DETAIL_COLD inline std::string_view program_name(std::span<char> buffer) noexcept {
  wchar_t path[1024];
  auto size = static_cast<win32::dword>(std::size(path));
  if (win32::QueryFullProcessImageNameW(win32::GetCurrentProcess(), 0, path, &size) == 0) return "";
  std::wstring_view name(path, size);
  name.remove_prefix(name.rfind(L'\\') + 1);
  return win32::to_utf8(name.substr(0, name.rfind(L'.')), buffer);
}

/// An environment variable in UTF-8, where `getenv` would use the ANSI code page. Each distinct
/// value is kept for good, so that views of it last.
TRACELET_DETAIL_COLD inline std::string_view setting(char const* name) noexcept {
  struct kept {
    std::string value;
    kept* older;
  };
  static constinit kept* newest = nullptr;

  kept* found = nullptr;
  ignore_exceptions([&] {
    std::wstring const wide_name = win32::to_wide(name);
    std::string const value =
        win32::to_utf8(win32::fetch_text([&](wchar_t* text, win32::dword size) {
          return win32::GetEnvironmentVariableW(wide_name.c_str(), text, size);
        }));
    if (value.empty()) return;
    for (found = load_acquire(newest); found != nullptr; found = found->older) {
      if (found->value == value) return;
    }
    found = new kept{value, nullptr};
    while (!compare_exchange(newest, found->older, found)) {
    }
  });
  return found != nullptr ? found->value : std::string_view();
}

}  // namespace detail::platform
}  // namespace TRACELET_ABI
}  // namespace tracelet
#endif
