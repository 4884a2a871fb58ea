#pragma once

#include <tracelet/platform/system.hpp>

#if !TRACELET_DETAIL_POSIX && !TRACELET_DETAIL_WINDOWS
#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <mutex>
#include <string>
#include <string_view>
#include <tracelet/base/text_buffer.hpp>
#include <vector>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail::platform {

inline std::filesystem::path native_path(std::string const& utf8) {
  return std::u8string(utf8.begin(), utf8.end());
}

inline int errno_of(std::error_code const& error) noexcept {
  return error ? error.default_error_condition().value() : 0;
}

inline bool is_taken(char const* path) {
  std::error_code ignored;
  return std::filesystem::exists(native_path(path), ignored);
}

class file {
 public:
  int create(char const* path, unsigned permissions = ~0U) {
    int const error = is_taken(path) ? EEXIST : open(path, std::ios::out);
    if (std::error_code ignored; error == 0 && permissions != ~0U) {
      std::filesystem::permissions(native_path(path),
                                   static_cast<std::filesystem::perms>(permissions), ignored);
    }
    return error;
  }
  int open_to_read(char const* path) { return open(path, std::ios::in); }
  int open_stream(char const* path) { return open(path, std::ios::out); }

  int write(std::string_view& bytes, int /*patience_ms*/) {
    errno = 0;
    stream_.write(bytes.data(), static_cast<std::streamsize>(bytes.size())).flush();
    if (stream_.good()) bytes = {};
    return result(stream_.good());
  }

  int read(char* bytes, std::size_t& size) {
    errno = 0;
    size =
        static_cast<std::size_t>(stream_.read(bytes, static_cast<std::streamsize>(size)).gcount());
    return result(!stream_.bad());
  }

  void seek_to_last(int bytes) {
    stream_.clear();
    stream_.rdbuf()->pubseekoff(-bytes, std::ios::end);
  }

  bool is_open() const { return stream_.is_open(); }
  int close() { return result(!stream_.is_open() || stream_.rdbuf()->close() != nullptr); }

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
  // Streams need not set errno, though all that we know of do.
  static int result(bool good) noexcept { return good ? 0 : errno != 0 ? errno : EIO; }

  int open(char const* path, std::ios::openmode mode) {
    errno = 0;
    stream_.open(native_path(path), mode | std::ios::binary);
    return result(stream_.is_open());
  }

  std::fstream stream_;
};

inline unsigned permissions_of(char const* path) {
  std::error_code ignored;
  std::filesystem::file_status const found = std::filesystem::status(native_path(path), ignored);
  return is_regular_file(found) ? static_cast<unsigned>(found.permissions()) & 0777U : ~0U;
}

inline std::uint64_t stamp_of(char const* path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(native_path(path), ignored) ? 1 : 0;
}

struct held_signals {};

inline bool is_stream(char const* path) {
  std::error_code ignored;
  return std::filesystem::is_other(native_path(path), ignored);
}

inline text_buffer follow_links(char const* path) {
  std::error_code error;
  std::u8string const resolved = std::filesystem::canonical(native_path(path), error).u8string();
  return {error ? path : reinterpret_cast<char const*>(resolved.c_str())};
}

inline int make_folders_for(char const* path) {
  std::error_code error;
  std::filesystem::path const folder = native_path(path).parent_path();
  if (!folder.empty()) std::filesystem::create_directories(folder, error);
  return errno_of(error);
}

inline int replace_file(char const* from, char const* to) {
  std::error_code error;
  std::filesystem::rename(native_path(from), native_path(to), error);
  return errno_of(error);
}

inline void remove_file(char const* path) {
  std::error_code ignored;
  std::filesystem::remove(native_path(path), ignored);
}

inline bool is_mounted(char const* /*path*/, char const* /*folder*/) noexcept { return false; }

inline bool was_written_since(char const* /*path*/, std::int64_t /*since_ns*/) noexcept {
  return false;
}

/// A list in memory, so only the tracers that share our symbols see each other's claims.
class file_claim {
 public:
  bool take(char const* path) {
    std::scoped_lock const lock(claims().mutex);
    if (std::ranges::count(claims().paths, path) != 0) return false;
    claims().paths.push_back(path_ = path);
    return true;
  }
  static void keep_for_good(char const* /*path*/) noexcept {}
  void release() {
    std::scoped_lock const lock(claims().mutex);
    std::erase(claims().paths, path_);
    path_.clear();
  }

 private:
  struct list {
    std::mutex mutex;
    std::vector<std::string> paths;
  };
  // Never destroyed, because traces are written during exit.
  TRACELET_DETAIL_SHARED static list& claims() {
    static list& all = *new list;
    return all;
  }

  std::string path_;
};

}  // namespace detail::platform
}  // namespace TRACELET_ABI
}  // namespace tracelet
#endif
