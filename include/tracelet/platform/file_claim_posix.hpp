#pragma once

#include <tracelet/platform/file_posix.hpp>

#if TRACELET_DETAIL_POSIX
#include <sys/mman.h>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail::platform {

#if defined(F_OFD_SETLK)

/// An advisory lock on the byte of the folder that the name hashes to, so the file need not exist.
/// Unlike a list in memory, other processes and isolated plugins see it, and it ends with the
/// process.
class file_claim {
 public:
  /// False if another has the name. Otherwise it holds until `release`. True also where it cannot
  /// tell, as without a free descriptor: whether a file may be replaced is not decided here.
  TRACELET_DETAIL_COLD bool take(char const* path) {
    text_buffer const target = follow_links(path);
    std::string_view const folder = folder_of(target);
    if (folder_.open_to_read(text_buffer{folder, "."}.c_str()) != 0) return true;
    auto const byte = static_cast<std::int64_t>(hash_text(target.c_str() + folder.size()) >> 2U);
    // A folder takes only shared locks. Of two that lock and then look, at least one sees the
    // other.
    lock(folder_, F_OFD_SETLK, byte);
    file written;
    bool const is_free = !lock(folder_, F_OFD_GETLK, byte) &&
                         (written.open_to_read(path) != 0 || !lock(written, F_OFD_GETLK, far_byte));
    if (!is_free) release();
    return is_free;
  }
  void release() noexcept { folder_.close(); }

  /// For a plugin that is unloaded, and may come again: keeps the name of a written file to the end
  /// of the process. A mapping holds that lock, so it needs no descriptor.
  TRACELET_DETAIL_COLD static void keep_for_good(char const* path) noexcept {
    file written;
    if (written.open_to_read(path) != 0) return;
    lock(written, F_OFD_SETLK, far_byte);
    static_cast<void>(::mmap(nullptr, 1, PROT_NONE, MAP_SHARED, written.descriptor(), 0));
  }

 private:
  static constexpr std::int64_t far_byte = std::int64_t{1} << 62U;

  /// For F_OFD_GETLK: whether another holds the byte.
  TRACELET_DETAIL_COLD static bool lock(file const& of, int command, std::int64_t byte) noexcept {
    file_range range{};
    range.l_type = command == F_OFD_SETLK ? F_RDLCK : F_WRLCK;
    range.l_start = byte;
    range.l_len = 1;
    return control_lock(of.descriptor(), command, range) && range.l_type == F_RDLCK;
  }

  file folder_;
};

#else

struct file_claim {
  static bool take(char const* /*path*/) noexcept { return true; }
  static void release() noexcept {}
  static void keep_for_good(char const* /*path*/) noexcept {}
};

#endif

}  // namespace detail::platform
}  // namespace TRACELET_ABI
}  // namespace tracelet
#endif
