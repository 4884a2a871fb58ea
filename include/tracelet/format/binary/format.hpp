#pragma once

// The constants of the binary format, which docs/formats.md describes. Files are kept for good:
// none of these may change within a version.

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <tracelet/event/event.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail::binary_format {

inline constexpr std::string_view magic = "\x89TRACELT";
inline constexpr std::uint32_t version = 2;
inline constexpr std::size_t file_header_size = 12;  // the magic and the version
inline constexpr std::size_t block_header_size = 8;  // the payload's size and its checksum
inline constexpr std::size_t payload_limit = 16 * 1024;
inline constexpr std::uint32_t name_id_limit = 1U << 16;

/// 32-bit FNV-1a.
constexpr std::uint32_t checksum(std::string_view payload) noexcept {
  std::uint32_t sum = 2166136261U;
  for (char const c : payload) sum = (sum ^ static_cast<unsigned char>(c)) * 16777619U;
  return sum;
}

/// The count of trailing one bits in a record's first number says what the record is. The bits
/// above the next zero are its operand, so the commonest records need nothing else.
enum class shape : std::uint8_t { plain_end, plain_begin, plain_span, general };

constexpr std::uint64_t head(shape s, std::uint64_t operand) noexcept {
  auto const ones = static_cast<unsigned>(s);
  return operand << (ones + 1) | ((1U << ones) - 1);
}

/// The operand of a `general` record.
enum class record : std::uint8_t { thread, name, forget, end, event, details, info, finish };

/// An `event` record's second number holds the kind, the scope, and this flag.
inline constexpr unsigned scope_shift = 4;
inline constexpr std::uint64_t has_duration_and_id = 1U << 6;

/// A field's first number holds the kind and, above it, one of these or 2 + a known key's index.
inline constexpr unsigned key_shift = 4;
inline constexpr std::uint64_t no_key = 0, new_key = 1, first_key = 2;

/// A checkpoint lets a reader start in the middle of a file. It is a `details` record whose first
/// key is this, and it stands behind a `forget` at the start of a block.
inline constexpr std::string_view checkpoint_key = "tracelet.checkpoint";

static_assert(static_cast<int>(event_kind::tensor_data) == 11 &&
                  static_cast<int>(event_scope::next_span) == 3 &&
                  static_cast<int>(field_kind::flow_in) == 12,
              "files store these enumerations by value, so add new values only at the end");

}  // namespace detail::binary_format
}  // namespace TRACELET_ABI
}  // namespace tracelet
