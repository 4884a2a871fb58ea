#pragma once

#include <concepts>
#include <cstdlib>
#include <cstring>
#include <new>
#include <string_view>
#include <tracelet/base/compiler.hpp>
#include <tracelet/base/string_name.hpp>
#include <utility>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// A status's message and path, whose bytes follow this in one block.
struct status_text {
  std::string_view message, path;

  /// Null if there is no memory.
  TRACELET_DETAIL_COLD static status_text* make(std::string_view message,
                                                std::string_view path) noexcept {
    void* const block = std::malloc(sizeof(status_text) + message.size() + path.size());
    if (block == nullptr) return nullptr;
    char* const first = static_cast<char*>(block) + sizeof(status_text);
    std::size_t const size = message.size();
    if (size != 0) std::memcpy(first, message.data(), size);
    if (!path.empty()) std::memcpy(first + size, path.data(), path.size());
    return new (block) status_text{{first, size}, {first + size, path.size()}};
  }
};

/// `String` is always `std::string`. As a parameter, it need be complete only for a caller of
/// `message` or `path`.
template <class String>
class basic_status {
 public:
  /// A success. It holds no text, so a null tracer's calls leave no code.
  basic_status() = default;
  basic_status(int code, std::string_view message, std::string_view path = {}) noexcept
      : code_(code), text_(status_text::make(message, path)) {}
  /// Needs no memory. `message()` is then empty.
  explicit basic_status(int code) noexcept : code_(code) {}

  basic_status(basic_status const& other) noexcept : code_(other.code_) {
    if (other.text_ != nullptr) text_ = status_text::make(other.text_->message, other.text_->path);
  }
  basic_status(basic_status&& other) noexcept : code_(other.code_), text_(other.text_) {
    other.text_ = nullptr;
  }
  basic_status& operator=(basic_status other) noexcept {
    code_ = other.code_;
    std::swap(text_, other.text_);
    return *this;
  }
  TRACELET_DETAIL_INLINE ~basic_status() {
    if (text_ != nullptr) std::free(text_);
  }

  /// To `bool` alone: as an exit code or a count, it would mean the opposite of `code()`.
  template <std::same_as<bool> Truth>
  TRACELET_DETAIL_INLINE operator Truth() const noexcept {
    return code_ == 0;
  }
  /// 0, or an `errno` value.
  TRACELET_DETAIL_INLINE int code() const noexcept { return code_; }
  /// What went wrong. Empty on success, and under TRACELET_STRIP_MESSAGES it may be too.
  String message() const { return String(message_of(*this)); }
  /// The file that was written, or that could not be. Empty if there was none.
  String path() const { return String(path_of(*this)); }

 private:
  friend std::string_view message_of(basic_status const& result) noexcept {
    return result.text_ != nullptr ? result.text_->message : std::string_view();
  }

  friend std::string_view path_of(basic_status const& result) noexcept {
    return result.text_ != nullptr ? result.text_->path : std::string_view();
  }

  int code_ = 0;
  status_text* text_ = nullptr;
};

}  // namespace detail

/// The result of a call that can fail. True means success.
using status = detail::basic_status<std::string>;

namespace detail {

/// What our own functions return, so that we cannot overlook a failure. Users may.
struct [[nodiscard]] checked_status : status {
  using status::status;
  checked_status() = default;
  checked_status(checked_status&&) = default;

  // It returns nothing, because nvcc would warn that a reference to this type is ignored.
  void operator=(checked_status other) noexcept {  // NOLINT(misc-unconventional-assign-operator)
    status::operator=(std::move(other));
  }
};

/// A status without text, for an `errno` value or 0.
TRACELET_DETAIL_INLINE checked_status status_of(int code) noexcept {
  return checked_status(code);  // NOLINT(modernize-return-braced-init-list): it is explicit
}

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
