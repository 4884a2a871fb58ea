#pragma once

#include <string_view>
#include <tracelet/base/compiler.hpp>
#include <tracelet/output/byte_sink.hpp>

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

  /// False if zlib has no memory, or `out` fails.
  TRACELET_DETAIL_COLD bool write(std::string_view bytes, gzip_step step, byte_sink& out) {
    // The fastest level: the host waits for this at exit, and traces compress well at any.
    constexpr int gzip_window = MAX_WBITS + 16;
    if (stream_.state == nullptr && deflateInit2(&stream_, Z_BEST_SPEED, Z_DEFLATED, gzip_window, 8,
                                                 Z_DEFAULT_STRATEGY) != Z_OK) {
      return false;
    }
    constexpr int modes[] = {Z_NO_FLUSH, Z_SYNC_FLUSH, Z_FINISH};
    constexpr std::size_t most = 1U << 30U;  // zlib counts in 32 bits
    for (; bytes.size() > most; bytes.remove_prefix(most)) {
      if (!compress(bytes.substr(0, most), Z_NO_FLUSH, out)) return false;
    }
    return compress(bytes, modes[static_cast<int>(step)], out);
  }

 private:
  TRACELET_DETAIL_COLD bool compress(std::string_view bytes, int mode, byte_sink& out) {
    char packed[16 * 1024];
    stream_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
    stream_.avail_in = static_cast<uInt>(bytes.size());
    bool good = true;
    do {
      stream_.next_out = reinterpret_cast<Bytef*>(packed);
      stream_.avail_out = sizeof packed;
      deflate(&stream_, mode);
      good = out.write({packed, sizeof packed - stream_.avail_out});
    } while (good && stream_.avail_out == 0);
    stream_.next_out = nullptr;
    return good;
  }

  z_stream stream_{};
};

#else

struct gzip_stream {
  static bool write(std::string_view /*bytes*/, gzip_step /*step*/, byte_sink& /*out*/) {
    return false;
  }
};

#endif

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
