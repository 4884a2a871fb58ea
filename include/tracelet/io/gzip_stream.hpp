#pragma once

#include <cerrno>
#include <string_view>
#include <tracelet/base/compiler.hpp>

#if TRACELET_DETAIL_ZLIB
#include <zlib.h>
#endif

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

enum class gzip_step { more, flush, finish };

#if TRACELET_DETAIL_ZLIB

/// Compresses into one gzip member: Perfetto 47 silently ignores any after the first.
class gzip_stream {
 public:
  gzip_stream() = default;
  gzip_stream(gzip_stream const&) = delete;
  gzip_stream& operator=(gzip_stream const&) = delete;
  ~gzip_stream() { deflateEnd(&stream_); }

  /// Returns an errno value, as `out` does for each piece.
  TRACELET_DETAIL_COLD int write(std::string_view bytes, gzip_step step, auto const& out) {
    // The fastest level: the host waits for this at exit, and traces compress well at any.
    constexpr int gzip_window = MAX_WBITS + 16;
    if (stream_.state == nullptr && deflateInit2(&stream_, Z_BEST_SPEED, Z_DEFLATED, gzip_window, 8,
                                                 Z_DEFAULT_STRATEGY) != Z_OK) {
      return ENOMEM;
    }
    constexpr std::size_t most = 1U << 30U;  // zlib counts in 32 bits
    for (; bytes.size() > most; bytes.remove_prefix(most)) {
      if (int const error = compress({bytes.data(), most}, Z_NO_FLUSH, out)) return error;
    }
    // A flush before the finish gives every whole file the same end: see stream/ending.hpp.
    int const error = compress(bytes, step == gzip_step::more ? Z_NO_FLUSH : Z_SYNC_FLUSH, out);
    return error == 0 && step == gzip_step::finish ? compress({}, Z_FINISH, out) : error;
  }

  /// The next bytes start a file.
  void reset() noexcept { deflateReset(&stream_); }

 private:
  TRACELET_DETAIL_COLD int compress(std::string_view bytes, int mode, auto const& out) {
    char packed[16 * 1024];
    stream_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
    stream_.avail_in = static_cast<uInt>(bytes.size());
    int error = 0;
    do {
      stream_.next_out = reinterpret_cast<Bytef*>(packed);
      stream_.avail_out = sizeof packed;
      deflate(&stream_, mode);
      error = out({packed, sizeof packed - stream_.avail_out});
    } while (error == 0 && stream_.avail_out == 0);
    stream_.next_out = nullptr;
    return error;
  }

  z_stream stream_{};
};

#else

struct gzip_stream {
  static int write(std::string_view /*bytes*/, gzip_step /*step*/, auto const& /*out*/) {
    return ENOSYS;
  }
  static void reset() noexcept {}
};

#endif

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
