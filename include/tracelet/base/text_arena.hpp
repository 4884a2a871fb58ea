#pragma once

#include <cstddef>
#include <cstring>
#include <string_view>
#include <tracelet/base/buffer.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// Texts in scratch memory that stay where they are until `clear`.
class text_arena {
 public:
  explicit text_arena(scratch& memory) noexcept : memory_(&memory) {}
  text_arena(text_arena const&) = delete;
  text_arena& operator=(text_arena const&) = delete;
  ~text_arena() { release_from(newest_); }

  /// Makes room for `size` more bytes, so that `put` need not check. May move an unfinished text.
  /// False if memory ran out.
  [[nodiscard]] bool reserve(std::size_t size) noexcept {
    return static_cast<std::size_t>(end_ - at_) >= size || add_block(size);
  }

  void put(char c) noexcept { *at_++ = c; }
  void put(std::string_view text) noexcept {
    if (!text.empty()) std::memcpy(at_, text.data(), text.size());
    at_ += text.size();
  }

  /// Ends the text that was being built.
  std::string_view finish() noexcept {
    std::string_view const text(text_, static_cast<std::size_t>(at_ - text_));
    text_ = at_;
    return text;
  }

  /// Keeps the largest block, so there is then at least as much room as before.
  void clear() noexcept {
    if (newest_ == nullptr) return;
    if (newest_->older != nullptr) release_from(newest_->older);
    newest_->older = nullptr;
    text_ = at_ = reinterpret_cast<char*>(newest_ + 1);
  }

 private:
  struct block {  // its bytes follow it
    block* older;
    std::size_t size;
  };

  // Blocks double, which bounds what a static area loses to the ones that `clear` drops.
  TRACELET_DETAIL_COLD bool add_block(std::size_t room) noexcept {
    std::string_view const unfinished(text_, static_cast<std::size_t>(at_ - text_));
    std::size_t const size = (newest_ != nullptr ? 2 * newest_->size : 256) + room;
    auto* const added = static_cast<block*>(memory_->resize(nullptr, 0, sizeof(block) + size));
    if (added == nullptr) return false;
    *added = {newest_, size};
    newest_ = added;
    text_ = at_ = reinterpret_cast<char*>(added + 1);
    end_ = at_ + size;
    put(unfinished);
    return true;
  }

  TRACELET_DETAIL_COLD void release_from(block* first) const noexcept {
    while (first != nullptr) {
      block* const older = first->older;
      memory_->release(first);
      first = older;
    }
  }

  scratch* memory_;
  block* newest_ = nullptr;
  char* text_ = nullptr;  // where the unfinished text starts
  char* at_ = nullptr;
  char* end_ = nullptr;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
