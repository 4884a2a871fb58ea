#include <isa-l/igzip_lib.h>

#include "read/command_parts.hpp"

namespace tracelet::cli {

namespace {

class isal_inflater final : public inflater {
 public:
  isal_inflater() noexcept { restart(); }

  progress unpack(std::string_view& packed, std::span<char>& room) override {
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

  char const* damage() const noexcept override {
    if (result_ == ISAL_INCORRECT_CHECKSUM) return "incorrect data check";
    return has_header_ ? "invalid deflate data" : "incorrect header";
  }

 private:
  void restart() noexcept {
    isal_inflate_init(&state_);
    header_ = {};
    has_header_ = false;
  }

  inflate_state state_{};
  isal_gzip_header header_{};
  int result_ = ISAL_DECOMP_OK;
  bool has_header_ = false;
};

}  // namespace

std::unique_ptr<inflater> make_isal_inflater() { return std::make_unique<isal_inflater>(); }

}  // namespace tracelet::cli
