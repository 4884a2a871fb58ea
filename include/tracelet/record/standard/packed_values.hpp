#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <tracelet/record/values.hpp>

// Values that are copied once, when the argument is made. Reading their source twice, for the size
// and for the bytes, could overrun a chunk if a conversion gave another result the second time.

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// A 2-byte length with flags, and bytes.
template <std::size_t Capacity>
class packed_bytes {
 public:
  packed_bytes() noexcept {}  // NOLINT(modernize-use-equals-default): that would zero the bytes
  packed_bytes(packed_bytes const& other) noexcept : length_(other.length_), used_(other.used_) {
    std::memcpy(bytes_, other.bytes_, used_);
  }
  packed_bytes& operator=(packed_bytes const&) = delete;
  ~packed_bytes() = default;

  /// Room for `size` bytes that add `count` to the length. If there is none, the value is cut.
  [[nodiscard]] std::byte* extend(std::size_t size, std::size_t count) noexcept {
    if (size > Capacity - used_) return mark(cut_flag), nullptr;
    length_ += count;
    used_ += size;
    return bytes_ + (used_ - size);
  }
  void mark(std::uint16_t flag) noexcept { length_ |= flag; }

  std::string_view view() const noexcept { return {reinterpret_cast<char const*>(bytes_), used_}; }
  std::size_t size() const noexcept { return 2 + used_; }
  std::byte* put(std::byte* at) const noexcept {
    std::memcpy(put_raw(at, static_cast<std::uint16_t>(length_)), bytes_, used_);
    return at + size();
  }

 private:
  std::size_t length_ = 0, used_ = 0;
  std::byte bytes_[Capacity];
};

/// The elements of a range, or with the code 'm' the keys and values of a map. There is room for
/// one longest text, or for one full list inside.
template <char Code, class... Elements>
struct packed_list : packed_bytes<text_limit + 2 + (... + sizeof(Elements)) % text_limit> {
  static constexpr auto schema = concatenate(letter(Code), Elements::schema...);

  /// False once the list is cut.
  bool add(Elements const&... parts) noexcept {
    if (++count_ > range_limit) return this->mark(cut_flag), false;
    std::byte* at = this->extend((... + parts.size()), 1);
    if (at != nullptr) ((at = parts.put(at)), ...);
    return at != nullptr;
  }

 private:
  std::size_t count_ = 0;
};

/// UTF-16 or UTF-32, kept as UTF-8.
struct wide_text : packed_bytes<text_limit> {
  static constexpr fixed_string schema = "t";

  /// It ends at `size`, or if it `is_terminated` at an earlier null character.
  template <class Char>
  wide_text(Char const* text, std::size_t size, bool is_terminated) noexcept {
    if (text == nullptr && is_terminated) mark(null_flag);
    for (std::size_t at = 0; text != nullptr && at < size; ++at) {
      auto const unit = [&](std::size_t index) { return static_cast<std::uint32_t>(text[index]); };
      std::uint32_t point = unit(at);
      if (point == 0 && is_terminated) return;
      if (sizeof(Char) == 2 && point >> 10U == 0x36 && at + 1 < size && unit(at + 1) >> 10U == 0x37)
        point = 0x10000 + ((point & 0x3FFU) << 10U) + (unit(++at) & 0x3FFU);
      if (!add(point >> 11U == 0x1B || point > 0x10FFFF ? 0xFFFD : point)) return;
    }
  }

 private:
  bool add(std::uint32_t point) noexcept {
    std::size_t const size = point < 0x80 ? 1 : point < 0x800 ? 2 : point < 0x10000 ? 3 : 4;
    std::byte* const at = extend(size, size);
    if (at == nullptr) return false;
    for (std::size_t i = size - 1; i != 0; --i, point >>= 6U)
      at[i] = static_cast<std::byte>(0x80U | (point & 0x3FU));
    at[0] = static_cast<std::byte>((size == 1 ? 0 : 0xF00U >> size & 0xFFU) | point);
    return true;
  }
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
