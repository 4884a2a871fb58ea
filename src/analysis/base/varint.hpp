#pragma once

#include <tracelet/base/varint.hpp>

#include "analysis/base/library.hpp"

namespace tracelet::analysis {

/// The reverse of `put_varint`, with bytes that may lie in several blocks. Nothing if it is too
/// long.
std::optional<std::uint64_t> take_varint(std::invocable auto next_byte) {
  std::uint64_t value = 0;
  for (unsigned shift = 0; shift < 64; shift += 7) {
    auto const byte = static_cast<unsigned char>(next_byte());
    value |= std::uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) return value;
  }
  return std::nullopt;
}

}  // namespace tracelet::analysis
