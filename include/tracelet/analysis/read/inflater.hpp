#pragma once

#include <zlib.h>
#include <cstdint>
#include <new>
#include <span>
#include <string_view>
#include <tracelet/base/settings.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// Unpacks gzip data, one member after another.
class inflater {
 public:
  enum class progress : std::uint8_t { going, member_ended, starved, damaged };

  inflater() = default;
  inflater(inflater const&) = delete;
  inflater& operator=(inflater const&) = delete;
  virtual ~inflater() = default;

  /// Takes bytes off the front of `packed`, and off `room` those that it has filled.
  virtual progress unpack(std::string_view& packed, std::span<char>& room) = 0;
  /// After `damaged`.
  virtual char const* damage() const noexcept = 0;
};

class zlib_inflater final : public inflater {
 public:
  /// With `MAX_WBITS` alone it takes zlib's own wrapping.
  explicit zlib_inflater(int window_bits = MAX_WBITS + 16) {
    if (inflateInit2(&zlib_, window_bits) != Z_OK) throw std::bad_alloc();
  }
  ~zlib_inflater() override { inflateEnd(&zlib_); }

  progress unpack(std::string_view& packed, std::span<char>& room) override {
    zlib_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(packed.data()));
    zlib_.avail_in = static_cast<uInt>(packed.size());
    zlib_.next_out = reinterpret_cast<Bytef*>(room.data());
    zlib_.avail_out = static_cast<uInt>(room.size());
    result_ = inflate(&zlib_, Z_NO_FLUSH);
    packed.remove_prefix(packed.size() - zlib_.avail_in);
    room = room.last(zlib_.avail_out);
    if (result_ == Z_OK) return progress::going;
    if (result_ != Z_STREAM_END)
      return result_ == Z_BUF_ERROR ? progress::starved : progress::damaged;
    inflateReset(&zlib_);
    return progress::member_ended;
  }

  char const* damage() const noexcept override {
    return zlib_.msg != nullptr ? zlib_.msg : zError(result_);
  }

 private:
  z_stream zlib_{};
  int result_ = Z_OK;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
