#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>
#include <tracelet/base/settings.hpp>
#include <vector>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// Texts that are built a byte at a time, and stay where they are until `clear`.
class text_arena {
 public:
  /// Makes room for `size` more bytes, so that `put` need not check. May move an unfinished text.
  void reserve(std::size_t size) {
    if (static_cast<std::size_t>(end_ - at_) >= size) return;
    std::vector<char>& chunk =
        chunks_.emplace_back(2 * (static_cast<std::size_t>(at_ - text_) + size));
    at_ = std::copy(text_, at_, chunk.data());
    text_ = chunk.data();
    end_ = text_ + chunk.size();
  }

  void put(char c) noexcept { *at_++ = c; }

  /// Ends the text that was being built.
  std::string_view finish() noexcept {
    std::string_view const text(text_, static_cast<std::size_t>(at_ - text_));
    text_ = at_;
    return text;
  }

  /// There is then at least as much room as before.
  void clear() noexcept {
    if (chunks_.size() > 1) chunks_.erase(chunks_.begin(), chunks_.end() - 1);
    text_ = at_ = chunks_.empty() ? nullptr : chunks_.front().data();
  }

 private:
  std::vector<std::vector<char>> chunks_;
  char* text_ = nullptr;
  char* at_ = nullptr;
  char* end_ = nullptr;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
