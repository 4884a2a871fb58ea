#pragma once

#include <tracelet/platform/system.hpp>

#if TRACELET_DETAIL_WINDOWS
#include <cerrno>
#include <span>
#include <string>
#include <string_view>
#include <system_error>

// The calls that we need of kernel32, without the macros of <windows.h>. Their types are exactly
// that header's, so it may come before or after this one.

// NOLINTBEGIN(bugprone-reserved-identifier)
struct _OVERLAPPED;
struct _SECURITY_ATTRIBUTES;
struct HINSTANCE__;
// NOLINTEND(bugprone-reserved-identifier)

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail::platform::win32 {

using dword = unsigned long;
using handle = void*;
#ifdef NO_STRICT
using module_handle = void*;
#else
using module_handle = HINSTANCE__*;
#endif

#define TRACELET_DETAIL_CALL(result) extern "C" __declspec(dllimport) result __stdcall
TRACELET_DETAIL_CALL(int) CloseHandle(handle);
TRACELET_DETAIL_CALL(int) CreateDirectoryW(wchar_t const*, _SECURITY_ATTRIBUTES*);
TRACELET_DETAIL_CALL(handle) CreateEventW(_SECURITY_ATTRIBUTES*, int, int, wchar_t const*);
TRACELET_DETAIL_CALL(handle)
CreateFileW(wchar_t const*, dword, dword, _SECURITY_ATTRIBUTES*, dword, dword, handle);
TRACELET_DETAIL_CALL(handle) CreateMutexW(_SECURITY_ATTRIBUTES*, int, wchar_t const*);
TRACELET_DETAIL_CALL(int) DeleteFileW(wchar_t const*);
TRACELET_DETAIL_CALL(int) GetComputerNameW(wchar_t*, dword*);
TRACELET_DETAIL_CALL(handle) GetCurrentProcess();
TRACELET_DETAIL_CALL(dword) GetCurrentProcessId();
TRACELET_DETAIL_CALL(dword) GetCurrentThreadId();
TRACELET_DETAIL_CALL(dword) GetEnvironmentVariableW(wchar_t const*, wchar_t*, dword);
TRACELET_DETAIL_CALL(dword) GetFileAttributesW(wchar_t const*);
TRACELET_DETAIL_CALL(dword) GetFullPathNameW(wchar_t const*, dword, wchar_t*, wchar_t**);
TRACELET_DETAIL_CALL(dword) GetLastError();
TRACELET_DETAIL_CALL(int) GetModuleHandleExW(dword, wchar_t const*, module_handle*);
TRACELET_DETAIL_CALL(int) MoveFileExW(wchar_t const*, wchar_t const*, dword);
TRACELET_DETAIL_CALL(int) MultiByteToWideChar(unsigned, dword, char const*, int, wchar_t*, int);
TRACELET_DETAIL_CALL(int) QueryFullProcessImageNameW(handle, dword, wchar_t*, dword*);
TRACELET_DETAIL_CALL(int) ReadFile(handle, void*, dword, dword*, _OVERLAPPED*);
TRACELET_DETAIL_CALL(int) ReleaseMutex(handle);
TRACELET_DETAIL_CALL(int) SetEvent(handle);
TRACELET_DETAIL_CALL(dword) SetFilePointer(handle, long, long*, dword);
TRACELET_DETAIL_CALL(void) Sleep(dword);
TRACELET_DETAIL_CALL(dword) WaitForSingleObject(handle, dword);
TRACELET_DETAIL_CALL(int)
WideCharToMultiByte(unsigned, dword, wchar_t const*, int, char*, int, char const*, int*);
TRACELET_DETAIL_CALL(int) WriteFile(handle, void const*, dword, dword*, _OVERLAPPED*);
#undef TRACELET_DETAIL_CALL

inline constexpr dword no_timeout = 0xFFFFFFFF;
inline constexpr unsigned utf8_page = 65001;

/// The result of a call as an errno value.
TRACELET_DETAIL_COLD inline int errno_unless(bool worked) noexcept {
  if (worked) return 0;
  auto const error =
      std::system_category().default_error_condition(static_cast<int>(GetLastError()));
  return error.category() == std::generic_category() ? error.value() : EIO;
}

TRACELET_DETAIL_COLD inline std::wstring to_wide(std::string_view utf8) {
  std::wstring wide(utf8.size(), L'\0');
  int const size = static_cast<int>(utf8.size());
  wide.resize(static_cast<std::size_t>(
      MultiByteToWideChar(utf8_page, 0, utf8.data(), size, wide.data(), size)));
  return wide;
}

/// Empty if it does not fit.
TRACELET_DETAIL_COLD inline std::string_view to_utf8(std::wstring_view wide,
                                                     std::span<char> buffer) noexcept {
  int const size =
      WideCharToMultiByte(utf8_page, 0, wide.data(), static_cast<int>(wide.size()), buffer.data(),
                          static_cast<int>(buffer.size()), nullptr, nullptr);
  return {buffer.data(), static_cast<std::size_t>(size)};
}

TRACELET_DETAIL_COLD inline std::string to_utf8(std::wstring_view wide) {
  std::string utf8(3 * wide.size(), '\0');
  utf8.resize(to_utf8(wide, utf8).size());
  return utf8;
}

/// The text of a call that returns its length, or the size it needs if the buffer is too small.
template <class Call>
std::wstring fetch_text(Call const& call) {
  std::wstring text;
  for (dword size = 1; size > text.size();) {
    text.resize(size);
    size = call(text.data(), size);
    if (size < text.size()) text.resize(size);
  }
  return text;
}

}  // namespace detail::platform::win32
}  // namespace TRACELET_ABI
}  // namespace tracelet
#endif
