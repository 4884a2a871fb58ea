#pragma once

#include <tracelet/platform/win32.hpp>

#if TRACELET_DETAIL_WINDOWS
#include <cstdint>
#include <cwctype>
#include <tracelet/base/text_buffer.hpp>
#include <utility>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail::platform {

/// Absolute, with backslashes, and with devices such as NUL under `\\.\`.
TRACELET_DETAIL_COLD inline std::wstring full_path(std::string_view path) {
  std::wstring const wide = win32::to_wide(path);
  return win32::fetch_text([&](wchar_t* text, win32::dword size) {
    return win32::GetFullPathNameW(wide.c_str(), size, text, nullptr);
  });
}

/// A full path with the prefix that lifts the limit of 260 characters.
TRACELET_DETAIL_COLD inline std::wstring native_path(std::string_view path) {
  std::wstring full = full_path(path);
  if (full.starts_with(LR"(\\.\)") || full.starts_with(LR"(\\?\)")) return full;
  return full.starts_with(LR"(\\)") ? full.replace(0, 1, LR"(\\?\UNC)") : LR"(\\?\)" + full;
}

/// Not the C runtime's: its files cannot be renamed while open, and a streamed trace is.
class file {
 public:
  file() = default;
  file(file const&) = delete;
  file& operator=(file const&) = delete;
  ~file() { close(); }

  /// Who may read it is its folder's choice.
  int create(char const* path, unsigned /*permissions*/ = ~0U) {
    return open(path, generic_write, create_new);
  }
  int open_to_read(char const* path) { return open(path, generic_read, open_existing); }
  int open_stream(char const* path) { return open(path, generic_write, open_existing); }

  TRACELET_DETAIL_COLD int write(std::string_view& bytes, int /*patience_ms*/) const noexcept {
    for (win32::dword count = 0; !bytes.empty(); bytes.remove_prefix(count)) {
      if (win32::WriteFile(handle_, bytes.data(), portion(bytes.size()), &count, nullptr) == 0) {
        return win32::errno_unless(false);
      }
    }
    return 0;
  }

  int read(char* bytes, std::size_t& size) const noexcept {
    win32::dword count = 0;
    bool const worked = win32::ReadFile(handle_, bytes, portion(size), &count, nullptr) != 0;
    size = count;
    return win32::errno_unless(worked);
  }

  void seek_to_last(int bytes) const noexcept {
    constexpr win32::dword from_end = 2;
    long high_half = -1;
    win32::SetFilePointer(handle_, -bytes, &high_half, from_end);
  }

  bool is_open() const noexcept { return handle_ != nullptr; }
  TRACELET_DETAIL_COLD int close() noexcept {
    return win32::errno_unless(handle_ == nullptr ||
                               win32::CloseHandle(std::exchange(handle_, nullptr)) != 0);
  }

  // The rest is for what only POSIX lets happen to an open file.
  static int create_unnamed(char const* /*folder*/, unsigned /*permissions*/) noexcept {
    return ENOSYS;
  }
  static bool link(char const* /*path*/) noexcept { return false; }
  static int overwrite(char const* /*path*/) noexcept { return EBUSY; }
  static int move_into(file& /*copy*/) noexcept { return ENOSYS; }
  static int reopen(char const* /*path*/) noexcept { return EBADF; }
  static bool lies_at(char const* /*path*/) noexcept { return true; }
  static void touch() noexcept {}
  static void append_at(char const* /*path*/) noexcept {}
  static bool is_shorter_than(std::uint64_t /*size*/) noexcept { return false; }
  static int make_empty() noexcept { return ENOSYS; }
  static unsigned permissions() noexcept { return ~0U; }

 private:
  static constexpr win32::dword generic_read = 0x80000000, generic_write = 0x40000000;
  static constexpr win32::dword create_new = 1, open_existing = 3, share_all = 7;

  static win32::dword portion(std::size_t size) noexcept {
    return static_cast<win32::dword>(size < 1U << 30U ? size : 1U << 30U);
  }

  TRACELET_DETAIL_COLD int open(char const* path, win32::dword access, win32::dword how) {
    std::wstring const name = native_path(path);
    handle_ = win32::CreateFileW(name.c_str(), access, share_all, nullptr, how, 0, nullptr);
    if (reinterpret_cast<std::intptr_t>(handle_) == -1) handle_ = nullptr;
    return win32::errno_unless(handle_ != nullptr);
  }

  win32::handle handle_ = nullptr;
};

inline bool is_taken(char const* path) {
  constexpr win32::dword no_file = 0xFFFFFFFF;
  return win32::GetFileAttributesW(native_path(path).c_str()) != no_file;
}

inline unsigned permissions_of(char const* path) {
  constexpr win32::dword read_only = 0x1, folder = 0x10;
  win32::dword const attributes = win32::GetFileAttributesW(native_path(path).c_str());
  return (attributes & (read_only | folder)) == read_only ? 0444U : ~0U;
}

inline std::uint64_t stamp_of(char const* path) { return is_taken(path) ? 1 : 0; }

struct held_signals {};

inline bool is_stream(char const* path) { return full_path(path).starts_with(LR"(\\.\)"); }

/// Only makes the path absolute: a symbolic link is replaced, not followed.
inline text_buffer follow_links(char const* path) { return {win32::to_utf8(full_path(path))}; }

/// Drives and shares cannot be made, so errors are left to the creation of the file.
TRACELET_DETAIL_COLD inline int make_folders_for(char const* path) {
  std::wstring const name = native_path(path);
  for (std::size_t at = 0; at < name.size(); ++at) {
    if (name[at] == L'\\') win32::CreateDirectoryW(name.substr(0, at).c_str(), nullptr);
  }
  return 0;
}

TRACELET_DETAIL_COLD inline int replace_file(char const* from, char const* to) {
  constexpr win32::dword replace_existing = 1;
  return win32::errno_unless(win32::MoveFileExW(native_path(from).c_str(), native_path(to).c_str(),
                                                replace_existing) != 0);
}

inline void remove_file(char const* path) { win32::DeleteFileW(native_path(path).c_str()); }

inline bool is_mounted(char const* /*path*/, char const* /*folder*/) noexcept { return false; }

inline bool was_written_since(char const* /*path*/, std::int64_t /*since_ns*/) noexcept {
  return false;
}

/// A kernel object that is named after the path. Every DLL sees it, and it ends with the process. A
/// lock would need the file to stay open, and then not even its owner could replace it.
class file_claim {
 public:
  bool take(char const* path) {
    constexpr win32::dword already_exists = 183;
    std::wstring const name = name_for(path);
    event_ = win32::CreateEventW(nullptr, 0, 0, name.c_str());
    bool const is_taken = event_ != nullptr && win32::GetLastError() == already_exists;
    if (is_taken) release();
    return !is_taken;
  }
  static void keep_for_good(char const* /*path*/) noexcept {}
  void release() noexcept {
    if (event_ != nullptr) win32::CloseHandle(std::exchange(event_, nullptr));
  }

 private:
  TRACELET_DETAIL_COLD static std::wstring name_for(char const* path) {
    std::wstring name = native_path(path);
    for (wchar_t& c : name) c = static_cast<wchar_t>(std::towlower(c));
    return L"tracelet-" + std::to_wstring(std::hash<std::wstring>{}(name));
  }

  win32::handle event_ = nullptr;
};

}  // namespace detail::platform
}  // namespace TRACELET_ABI
}  // namespace tracelet
#endif
