#pragma once

#include <concepts>
#include <string>
#include <string_view>
#include <tracelet/base/compiler.hpp>
#include <utility>

namespace tracelet {
inline namespace TRACELET_ABI {

/// The result of a call that can fail. True means success.
class status {
 public:
  /// A success. It holds no string, so a null tracer's calls leave no code.
  status() = default;
  TRACELET_DETAIL_COLD status(int code, std::string_view message, std::string_view path = {})
      : code_(code), text_(new text{std::string(message), std::string(path)}) {}
  /// Needs no memory. `message()` is then empty.
  explicit status(int code) noexcept : code_(code) {}

  TRACELET_DETAIL_COLD status(status const& other)
      : code_(other.code_), text_(other.text_ != nullptr ? new text(*other.text_) : nullptr) {}
  status(status&& other) noexcept
      : code_(other.code_), text_(std::exchange(other.text_, nullptr)) {}
  status& operator=(status other) noexcept {
    code_ = other.code_;
    std::swap(text_, other.text_);
    return *this;
  }
  TRACELET_DETAIL_INLINE ~status() {
    if (text_ != nullptr) release(text_);
  }

  /// To `bool` alone: as an exit code or a count, it would mean the opposite of `code()`.
  template <std::same_as<bool> Bool>
  TRACELET_DETAIL_INLINE operator Bool() const noexcept {
    return code_ == 0;
  }
  /// 0, or an `errno` value.
  TRACELET_DETAIL_INLINE int code() const noexcept { return code_; }
  /// What went wrong. Empty on success, and under TRACELET_STRIP_MESSAGES it may be too.
  std::string message() const { return text_ != nullptr ? text_->message : std::string(); }
  /// The file that was written, or that could not be. Empty if there was none.
  std::string path() const { return text_ != nullptr ? text_->path : std::string(); }

 private:
  struct text {
    std::string message, path;
  };
  TRACELET_DETAIL_COLD static void release(text* owned) noexcept { delete owned; }

  int code_ = 0;
  text* text_ = nullptr;
};

}  // namespace TRACELET_ABI
}  // namespace tracelet
