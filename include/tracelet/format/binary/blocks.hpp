#pragma once

#include <cstdint>
#include <string_view>
#include <tracelet/base/buffer.hpp>
#include <tracelet/base/varint.hpp>
#include <tracelet/format/binary/format.hpp>
#include <tracelet/output/byte_sink.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// Cuts a stream of numbers and texts into checksummed blocks. A record may continue in the next
/// block, so one block of memory serves events of any size.
class block_writer {
 public:
  block_writer(byte_sink& out, scratch& memory) noexcept : out_(&out), block_(memory) {
    if (block_.extend(binary_format::block_header_size + binary_format::payload_limit) != nullptr) {
      at_ = payload();
    }
  }

  /// False if there was no memory for the block. Nothing else may be called then.
  bool ready() const noexcept { return at_ != nullptr; }

  void file_header() {
    char header[binary_format::file_header_size];
    std::size_t const size = binary_format::magic.size();
    std::memcpy(header, binary_format::magic.data(), size);
    put_little_endian(header + size, binary_format::version, 4);
    out_->write({header, sizeof header});
  }

  /// What is left of this block, for a caller that then says how far it has filled it.
  std::span<char> free_room() const noexcept { return {at_, room()}; }
  void fill_to(char* end) noexcept { at_ = end; }

  TRACELET_DETAIL_NOINLINE void number(std::uint64_t value) {
    if (room() < varint_bound) end_block();
    at_ = put_varint(at_, value);
  }

  void eight_bytes(std::uint64_t value) {
    if (room() < 8) end_block();
    at_ = put_little_endian(at_, value, 8);
  }

  TRACELET_DETAIL_NOINLINE void text(std::string_view bytes) {
    number(bytes.size());
    while (!bytes.empty()) {
      if (room() == 0) end_block();
      std::size_t const count = bytes.size() < room() ? bytes.size() : room();
      std::memcpy(at_, bytes.data(), count);
      at_ += count;
      bytes.remove_prefix(count);
    }
  }

  TRACELET_DETAIL_NOINLINE void end_block() {
    auto const size = static_cast<std::size_t>(at_ - payload());
    if (size == 0) return;
    put_little_endian(put_little_endian(block_.data(), size, 4),
                      binary_format::checksum({payload(), size}), 4);
    at_ = payload();
    out_->write({block_.data(), binary_format::block_header_size + size});
  }

 private:
  char* payload() const noexcept { return block_.data() + binary_format::block_header_size; }
  std::size_t room() const noexcept { return static_cast<std::size_t>(block_.end() - at_); }

  byte_sink* out_;
  buffer<char> block_;
  char* at_ = nullptr;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
