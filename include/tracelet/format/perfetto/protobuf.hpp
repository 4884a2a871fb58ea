#pragma once

#include <cstdint>
#include <string_view>
#include <tracelet/base/buffer.hpp>
#include <tracelet/base/utf8.hpp>
#include <tracelet/base/varint.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// Builds messages in protobuf's wire format. Each call takes the field's number first.
class protobuf {
 public:
  explicit protobuf(scratch& memory) noexcept : bytes_(memory) {}

  TRACELET_DETAIL_NOINLINE void number(unsigned id, std::uint64_t value) noexcept {
    if (char* const out = tag(id, varint)) commit(put_varint(out, value));
  }

  TRACELET_DETAIL_NOINLINE void eight_bytes(unsigned id, std::uint64_t value) noexcept {
    if (char* const out = tag(id, fixed64)) commit(put_little_endian(out, value, 8));
  }

  /// Starts a nested message or a string. Give the result to `close`.
  TRACELET_DETAIL_NOINLINE std::size_t open(unsigned id) noexcept {
    char* const out = tag(id, sized);
    if (out == nullptr) return 0;
    commit(out + 1);  // most lengths take one byte
    return bytes_.size();
  }

  void close(std::size_t from) noexcept {
    std::size_t const size = bytes_.size() - from;
    if (from == 0) return;
    if (size >= 0x80) return close_long(from, size);
    bytes_[from - 1] = static_cast<char>(size);
  }

  /// A string must be valid UTF-8, so each stray byte becomes U+FFFD.
  TRACELET_DETAIL_NOINLINE void text(unsigned id, std::string_view value) noexcept {
    std::size_t const from = open(id);
    append_text(value);
    close(from);
  }

  TRACELET_DETAIL_NOINLINE void append_text(std::string_view value) noexcept {
    std::size_t valid = 0;
    while (valid < value.size()) {
      std::size_t const length = character_length({value.data() + valid, value.size() - valid});
      valid += length;
      if (length != 0) continue;
      append({value.data(), valid});
      append(replacement_character);
      value.remove_prefix(valid + 1);
      valid = 0;
    }
    append(value);
  }

  TRACELET_DETAIL_NOINLINE void append(std::string_view bytes) noexcept { bytes_.append(bytes); }

  /// For a message short enough that each length takes one byte, the caller may `reserve` room,
  /// fill it through these, and `commit` its end.
  static char* put_number(char* out, unsigned id, std::uint64_t value) noexcept {
    return put_varint(put_varint(out, id << 3 | varint), value);
  }
  static char* put_open(char* out, unsigned id) noexcept {
    return put_varint(out, id << 3 | sized) + 1;
  }
  static void put_length(char* from, char const* end) noexcept {
    from[-1] = static_cast<char>(end - from);
  }
  char* reserve() noexcept { return bytes_.extend(0x80); }
  void commit(char const* end) noexcept {
    bytes_.truncate(static_cast<std::size_t>(end - bytes_.data()));
  }

  std::string_view view() const noexcept { return {bytes_.data(), bytes_.size()}; }
  void clear() noexcept { bytes_.clear(); }

 private:
  static constexpr unsigned varint = 0, fixed64 = 1, sized = 2;

  /// Writes the tag, with room behind it for one number.
  char* tag(unsigned id, unsigned wire_type) noexcept {
    char* const out = bytes_.extend(2 * varint_bound);
    return out == nullptr ? nullptr : put_varint(out, id << 3 | wire_type);
  }

  TRACELET_DETAIL_COLD void close_long(std::size_t from, std::size_t size) noexcept {
    std::size_t more = 0;
    for (std::size_t rest = size >> 7; rest != 0; rest >>= 7) ++more;
    if (bytes_.extend(more) == nullptr) return;
    std::memmove(&bytes_[from + more], &bytes_[from], size);
    put_varint(&bytes_[from - 1], size);
  }

  buffer<char> bytes_;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
