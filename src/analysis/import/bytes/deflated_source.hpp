#pragma once

#include <isa-l/igzip_lib.h>

#include "analysis/import/bytes/byte_source.hpp"

namespace tracelet::analysis {

/// Unpacks gzip or zlib data, one member after another. Most traces come so, and ISA-L is nearly
/// twice as fast at it as libarchive.
class deflated_source final : public byte_source {
 public:
  static constexpr std::string_view gzip_magic = "\x1f\x8b";

  explicit deflated_source(byte_source& packed)
      : byte_source(&packed), rest_(packed.block()), is_gzip_(rest_.starts_with(gzip_magic)) {
    start_member();
    begin();
  }

  /// Other bytes follow the compressed data.
  bool has_tail() const noexcept { return has_tail_; }

 private:
  std::size_t fill(std::span<char> const whole) override {
    std::span<char> room = whole;
    while (!room.empty()) {
      if (rest_.empty()) rest_ = packed().advance();
      if (is_between_members_ && rest_.empty()) break;
      if (is_between_members_ && rest_.front() == '\0') {  // padding, which gzip allows
        rest_.remove_prefix(1);
      } else if (is_between_members_ && !gzip_magic.starts_with(rest_.substr(0, 2))) {
        has_tail_ = true;
        break;
      } else if (std::size_t const before = rest_.size() + room.size(); !inflate(room)) {
        refuse_at<damaged_data>(offset() + whole.size() - room.size(),
                                fmt::format("the gzip data is damaged: {}", damage()));
      } else if (!is_between_members_ && rest_.size() + room.size() == before) {
        mark_cut();
        break;
      }
    }
    return whole.size() - room.size();
  }

  /// Takes bytes off `rest_`, and off `room` those that it has filled. False at damage.
  bool inflate(std::span<char>& room) {
    state_.next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(rest_.data()));
    state_.avail_in = static_cast<std::uint32_t>(rest_.size());
    state_.next_out = reinterpret_cast<std::uint8_t*>(room.data());
    state_.avail_out = static_cast<std::uint32_t>(room.size());
    // Left to `isal_inflate`, a header that lies in two blocks would be misread.
    if (!has_header_) {
      result_ = isal_read_gzip_header(&state_, &header_);
      has_header_ = result_ == ISAL_DECOMP_OK;
      state_.crc_flag = ISAL_GZIP_NO_HDR_VER;
    }
    if (has_header_) result_ = isal_inflate(&state_);
    rest_.remove_prefix(rest_.size() - state_.avail_in);
    room = room.last(state_.avail_out);
    if (result_ < 0) return false;
    is_between_members_ = state_.block_state == ISAL_BLOCK_FINISH;
    if (is_between_members_) start_member();
    return true;
  }

  char const* damage() const noexcept {
    if (result_ == ISAL_INCORRECT_CHECKSUM) return "incorrect data check";
    return has_header_ ? "invalid deflate data" : "incorrect header";
  }

  void start_member() noexcept {
    isal_inflate_init(&state_);
    header_ = {};
    has_header_ = !is_gzip_;
    if (!is_gzip_) state_.crc_flag = ISAL_ZLIB;
  }

  std::string_view rest_;
  inflate_state state_{};
  isal_gzip_header header_{};
  int result_ = ISAL_DECOMP_OK;
  bool is_gzip_, has_header_ = false, is_between_members_ = false, has_tail_ = false;
};

}  // namespace tracelet::analysis
