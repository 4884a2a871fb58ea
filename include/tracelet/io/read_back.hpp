#pragma once

#include <cerrno>
#include <tracelet/io/file_sink.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// Copies all that was published to `from`, uncompressed. Returns an errno value.
TRACELET_DETAIL_COLD inline int read_back(file_sink const& from, byte_sink& to) {
  if (from.failed()) return from.result().code();
  if (from.is_stream()) return ESPIPE;
  platform::file file;
  int error = file.open_to_read(from.location());
#if TRACELET_DETAIL_ZLIB
  struct inflater {
    z_stream stream{};
    ~inflater() { inflateEnd(&stream); }
  } gzip;
  if (from.is_compressed() && inflateInit2(&gzip.stream, MAX_WBITS + 16) != Z_OK) return ENOMEM;
#endif
  char bytes[8192];
  for (std::size_t size = 1; error == 0 && size != 0;) {
    error = file.read(bytes, size = sizeof bytes);
    if (!from.is_compressed()) {
      to.write({bytes, size});
      continue;
    }
#if TRACELET_DETAIL_ZLIB
    gzip.stream.next_in = reinterpret_cast<Bytef*>(bytes);
    gzip.stream.avail_in = static_cast<uInt>(size);
    do {
      char plain[8192];
      gzip.stream.next_out = reinterpret_cast<Bytef*>(plain);
      gzip.stream.avail_out = sizeof plain;
      int const result = inflate(&gzip.stream, Z_SYNC_FLUSH);
      if (result != Z_OK && result != Z_BUF_ERROR) return EIO;
      to.write({plain, sizeof plain - gzip.stream.avail_out});
    } while (gzip.stream.avail_out == 0);
#endif
  }
  return error;
}

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
