#pragma once

#include <isa-l/igzip_lib.h>

#include "analysis/base/library.hpp"

namespace tracelet::analysis {

/// Unpacks deflated data, one member after another. ISA-L is much faster at that than zlib.
class inflater {
 public:
  enum class wrapping : std::uint8_t { gzip, zlib };
  enum class progress : std::uint8_t { going, member_ended, starved, damaged };

  explicit inflater(wrapping kind) noexcept : kind_(kind) { restart(); }

  /// Takes bytes off the front of `packed`, and off `room` those that it has filled.
  progress unpack(std::string_view& packed, std::span<char>& room) {
    std::size_t const before = packed.size() + room.size();
    state_.next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(packed.data()));
    state_.avail_in = static_cast<std::uint32_t>(packed.size());
    state_.next_out = reinterpret_cast<std::uint8_t*>(room.data());
    state_.avail_out = static_cast<std::uint32_t>(room.size());
    // Left to `isal_inflate`, a header that lies in two blocks would be misread.
    if (!has_header_) {
      result_ = isal_read_gzip_header(&state_, &header_);
      has_header_ = result_ == ISAL_DECOMP_OK;
      state_.crc_flag = ISAL_GZIP_NO_HDR_VER;
    }
    if (has_header_) result_ = isal_inflate(&state_);
    packed.remove_prefix(packed.size() - state_.avail_in);
    room = room.last(state_.avail_out);

    if (result_ < 0) return progress::damaged;
    if (state_.block_state != ISAL_BLOCK_FINISH)
      return packed.size() + room.size() != before ? progress::going : progress::starved;
    restart();
    return progress::member_ended;
  }

  /// After `damaged`.
  char const* damage() const noexcept {
    if (result_ == ISAL_INCORRECT_CHECKSUM) return "incorrect data check";
    return has_header_ ? "invalid deflate data" : "incorrect header";
  }

 private:
  void restart() noexcept {
    isal_inflate_init(&state_);
    header_ = {};
    has_header_ = kind_ == wrapping::zlib;
    if (kind_ == wrapping::zlib) state_.crc_flag = ISAL_ZLIB;
  }

  wrapping kind_;
  inflate_state state_{};
  isal_gzip_header header_{};
  int result_ = ISAL_DECOMP_OK;
  bool has_header_ = false;
};

}  // namespace tracelet::analysis
