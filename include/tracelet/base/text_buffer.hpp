#pragma once

#include <string_view>
#include <tracelet/base/text.hpp>
#include <utility>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// The engine's string. Every drop-in file compiles the engine, and `std::string`'s inline members
/// would take it past its budget of compile time. Like that, it throws when memory runs out.
class text_buffer {
 public:
  text_buffer() = default;
  TRACELET_DETAIL_COLD text_buffer(text_parts parts) { append(parts); }
  text_buffer(text_buffer&& other) noexcept : data_(other.data_), size_(other.size_) {
    other.data_ = nullptr;
    other.size_ = 0;
  }
  text_buffer& operator=(text_buffer&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    return *this;
  }
  TRACELET_DETAIL_COLD ~text_buffer() { delete[] data_; }

  /// Copies all of the text, so give the parts together. They may lie in this text itself.
  TRACELET_DETAIL_COLD void append(text_parts parts) {
    std::size_t size = size_;
    for (std::string_view const part : parts) size += part.size();
    char* const data = new char[size + 1];
    copy_parts(data + copy_parts(data, {view()}), parts);
    data[size] = '\0';
    size_ = size;
    delete[] data_;
    data_ = data;
  }

  /// `size` is less than the present one.
  void truncate(std::size_t size) noexcept { data_[size_ = size] = '\0'; }

  bool empty() const noexcept { return size_ == 0; }
  char* data() noexcept { return data_; }
  char const* c_str() const noexcept { return data_ != nullptr ? data_ : ""; }
  std::string_view view() const noexcept { return {data_, size_}; }
  operator std::string_view() const noexcept { return {data_, size_}; }

 private:
  char* data_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
