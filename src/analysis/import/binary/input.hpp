#pragma once

#include <stdexcept>
#include <tracelet/format/binary/format.hpp>

#include "analysis/base/varint.hpp"

namespace tracelet::analysis {

/// Why a binary trace could not be read any further. `what()` is the cause alone.
class binary_error : public std::runtime_error {
 public:
  binary_error(std::uint64_t offset, std::string const& cause)
      : std::runtime_error(cause), offset_(offset) {}

  std::uint64_t offset() const noexcept { return offset_; }

 private:
  std::uint64_t offset_;
};

/// Fills up to `size` bytes and returns how many, 0 at the end.
using byte_puller = std::function<std::size_t(char* bytes, std::size_t size)>;

/// The numbers and texts in a binary trace's blocks. Nothing of a block is handed out before its
/// checksum has passed. Every failure is a `binary_error`.
class binary_input {
 public:
  /// The most that a reader holds at once, in names, keys, open spans and the event at hand.
  static constexpr std::size_t memory_limit = std::size_t{256} << 20;

  /// Reads the file's header.
  explicit binary_input(byte_puller pull) : pull_(std::move(pull)) {
    char header[binary_format::file_header_size];
    std::size_t const size = fill(header, sizeof header);
    std::size_t const magic_size = binary_format::magic.size();
    if (!binary_format::magic.starts_with({header, std::min(size, magic_size)})) {
      throw binary_error(0, "not a tracelet binary trace");
    }
    if (size < sizeof header) throw binary_error(size, "the file ends inside its header");
    version_ = get_little_endian(header + magic_size, 4);
    if (version_ == 0) throw binary_error(magic_size, "the format's version is damaged");
    if (version_ > binary_format::version) {
      throw binary_error(magic_size, "format version " + std::to_string(version_) +
                                         " needs a newer tracelet; this one reads up to version " +
                                         std::to_string(binary_format::version));
    }
  }

  std::uint64_t version() const noexcept { return version_; }

  TRACELET_DETAIL_INLINE std::uint64_t number() {
    if (at_ != block_.size() && static_cast<unsigned char>(block_[at_]) < 0x80)
      return static_cast<unsigned char>(block_[at_++]);
    return long_number();
  }

  std::uint64_t long_number() {
    if (auto const value = take_varint([this] { return next_byte(); })) return *value;
    fail("a number is too long");
  }

  /// Whether the next number is even, and at hand.
  bool has_even_number() const noexcept {
    return block_.size() - at_ >= varint_bound && (block_[at_] & 1) == 0;
  }

  std::uint64_t number_below(std::uint64_t limit, char const* cause) {
    std::uint64_t const value = number();
    if (value >= limit) fail(cause);
    return value;
  }

  std::uint64_t eight_bytes() {
    char bytes[8];
    for (char& byte : bytes) byte = next_byte();
    return get_little_endian(bytes, sizeof bytes);
  }

  /// Memory grows with the bytes that are really there, never by a size that the file claims.
  void append_text(std::string& text) {
    for (std::uint64_t rest = number(); rest != 0;) {
      if (at_ == block_.size()) next_block();
      auto const count =
          static_cast<std::size_t>(std::min<std::uint64_t>(rest, block_.size() - at_));
      charge(count);
      text.append(block_, at_, count);
      at_ += count;
      rest -= count;
    }
  }

  void expect_end() {
    std::uint64_t const end = offset();
    char byte = 0;
    if (at_ != block_.size() || fill(&byte, 1) != 0) {
      throw binary_error(end, "more bytes follow the end of the trace");
    }
  }

  /// Counts towards `memory_limit`.
  void charge(std::size_t bytes) {
    held_ += bytes;
    if (held_ > memory_limit) fail("names, open spans and arguments need over 256 MiB at once");
  }
  void refund(std::size_t bytes) noexcept { held_ -= bytes; }

  [[noreturn]] void fail(char const* cause) const { throw binary_error(offset(), cause); }

 private:
  std::uint64_t offset() const noexcept { return pulled_ - (block_.size() - at_); }

  char next_byte() {
    if (at_ == block_.size()) next_block();
    return block_[at_++];
  }

  void next_block() {
    std::uint64_t const start = pulled_;
    char header[binary_format::block_header_size];
    if (fill(header, sizeof header) < sizeof header) {
      throw binary_error(start, "the file is cut off");
    }
    std::uint64_t const size = get_little_endian(header, 4);
    if (size == 0 || size > binary_format::payload_limit) {
      throw binary_error(start, "a block's size is damaged");
    }
    block_.resize(static_cast<std::size_t>(size));
    at_ = 0;
    if (fill(block_.data(), block_.size()) < size) throw binary_error(start, "the file is cut off");
    if (binary_format::checksum(block_) != get_little_endian(header + 4, 4)) {
      throw binary_error(start, "a block fails its checksum");
    }
  }

  std::size_t fill(char* bytes, std::size_t size) {
    std::size_t filled = 0;
    while (filled < size) {
      std::size_t const count = pull_(bytes + filled, size - filled);
      if (count == 0) break;
      filled += count;
    }
    pulled_ += filled;
    return filled;
  }

  byte_puller pull_;
  std::string block_;
  std::size_t at_ = 0, held_ = 0;
  std::uint64_t pulled_ = 0, version_ = 0;
};

}  // namespace tracelet::analysis
