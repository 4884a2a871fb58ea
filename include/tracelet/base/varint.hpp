#pragma once

#include <cstddef>
#include <cstdint>
#include <tracelet/base/settings.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

inline constexpr std::size_t varint_bound = 10;

/// Seven bits to a byte, lowest first; the top bit says that more follow. Returns the end.
constexpr char* put_varint(char* out, std::uint64_t value) noexcept {
  for (; value >= 0x80; value >>= 7) *out++ = static_cast<char>(value | 0x80U);
  *out++ = static_cast<char>(value);
  return out;
}

constexpr char* put_little_endian(char* out, std::uint64_t value, std::size_t size) noexcept {
  for (; size != 0; --size, value >>= 8) *out++ = static_cast<char>(value);
  return out;
}

constexpr std::uint64_t get_little_endian(char const* in, std::size_t size) noexcept {
  std::uint64_t value = 0;
  while (size != 0) value = value << 8 | static_cast<unsigned char>(in[--size]);
  return value;
}

/// Maps 0, -1, 1, -2, ... in two's complement to 0, 1, 2, 3, ..., so that all have short varints.
constexpr std::uint64_t zigzag(std::uint64_t bits) noexcept {
  return bits << 1 ^ (0 - (bits >> 63));
}
constexpr std::uint64_t unzigzag(std::uint64_t code) noexcept {
  return code >> 1 ^ (0 - (code & 1));
}

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
