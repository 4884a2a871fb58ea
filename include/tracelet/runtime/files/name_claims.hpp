#pragma once

#include <cstdint>
#include <string_view>
#include <tracelet/base/fixed_string.hpp>
#include <tracelet/base/text_buffer.hpp>
#include <tracelet/platform/file.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// The paths that a tracer has taken. Only the newest few are held, since each takes a descriptor.
class name_claims {
 public:
  /// False if another tracer holds the path, or a trace has gone there since this one began.
  TRACELET_DETAIL_COLD bool reserve(text_buffer const& path, std::int64_t began_ns) {
    if (entry* const held = find(path)) {
      if (held->state == use::written) return false;
      held->state = use::reserved;
      return true;
    }
    entry& added = make_room(path);
    // In this order, since whoever wrote the file held the path until it was there.
    if (!added.claim.take(path.c_str()) || platform::was_written_since(path.c_str(), began_ns)) {
      return false;
    }
    keep(added, path, use::reserved);
    return true;
  }

  /// For a path that the program insists on. A later file of this tracer may replace that one.
  TRACELET_DETAIL_COLD void insist(text_buffer const& path) {
    if (find(path) != nullptr) return;
    entry& added = make_room(path);
    added.claim.take(path.c_str());
    keep(added, path, use::insisted);
  }

  /// A reserved path now has its file.
  TRACELET_DETAIL_INLINE void note_written(std::string_view path) noexcept {
    entry* const held = find(path);
    if (held != nullptr && held->state == use::reserved) held->state = use::written;
  }

  /// In a forked child the claims are the parent's.
  TRACELET_DETAIL_COLD void forget() noexcept {
    for (entry& held : entries_) held.clear();
  }

  /// Gives the descriptors back. The files that were written keep their names.
  TRACELET_DETAIL_COLD void leave() noexcept {
    for (entry const& held : entries_) {
      if (held.state == use::written) platform::file_claim::keep_for_good(held.path.c_str());
    }
    forget();
  }

 private:
  enum class use : std::uint8_t { reserved, insisted, written };

  struct entry {
    TRACELET_DETAIL_INLINE void clear() noexcept {
      claim.release();
      path = {};
      state = use::reserved;
    }

    text_buffer path;
    use state = use::reserved;
    platform::file_claim claim;
  };

  TRACELET_DETAIL_COLD entry* find(std::string_view path) noexcept {
    for (entry& held : entries_) {
      if (is_same_text(held.path, path)) return &held;
    }
    return nullptr;
  }

  TRACELET_DETAIL_COLD entry& make_room(text_buffer const& path) {
    platform::make_folders_for(path.c_str());  // a failure shows when the file is made
    entries_[next_].clear();
    return entries_[next_];
  }

  TRACELET_DETAIL_COLD void keep(entry& added, std::string_view path, use state) {
    added.path = text_buffer{path};
    added.state = state;
    next_ = (next_ + 1) % std::size(entries_);
  }

  entry entries_[8];
  std::size_t next_ = 0;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
