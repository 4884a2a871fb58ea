#pragma once

#include <string_view>
#include <tracelet/format/binary/format.hpp>
#include <tracelet/runtime/files/open_outputs.hpp>

// A stream that finishes has fixed last bytes. So a later run can tell it from what a crash left,
// however long it is.

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// A block that has only the records `forget` and `finish`.
inline constexpr std::string_view binary_ending{"\x02\0\0\0\xA3\x54\xBE\x4A\x27\x77", 10};
static_assert(binary_format::checksum(binary_ending.substr(8)) == 0x4ABE54A3);

/// A packet that has only a `synchronization_marker`, which readers skip.
inline constexpr std::string_view perfetto_ending =
    "\x0A\x13\xA2\x02\x10\x82\x47\x7A\x76\xB2\x8D\x42\xBA\x81\xDC\x33\x32\x6D\x57\xA0\x79";

/// A flush and an empty last block. The checksum and the size follow.
inline constexpr std::string_view gzip_ending{"\0\0\xFF\xFF\x03\0", 6};

TRACELET_DETAIL_COLD inline void finish_stream(open_outputs::entry const& output,
                                               trace_info const& info) {
  output.writer->flush(info);  // so that the binary format's last block has nothing else
  output.writer->finish(info);
  if (output.spec->suffix == ".pftrace") output.file->write(perfetto_ending);
}

/// Whether the file starts as a stream of this output does, and lacks its ending. One that cannot
/// be read may be such a file too.
TRACELET_DETAIL_COLD inline bool may_be_unfinished(char const* path, output_spec const& output) {
  if (platform::is_stream(path) || platform::stamp_of(path) == 0) return false;
  platform::file file;
  bool has_failed = file.open_to_read(path) != 0;
  char bytes[perfetto_ending.size()];
  auto const read = [&] {
    std::size_t size = sizeof bytes;
    has_failed = has_failed || file.read(bytes, size) != 0;
    return std::string_view(bytes, has_failed ? 0 : size);
  };
  auto const lacks = [&](std::string_view ending, int bytes_behind = 0) {
    file.seek_to_last(static_cast<int>(ending.size()) + bytes_behind);
    return !starts_with(read(), ending);
  };

  std::string_view const start = read();
  if (starts_with(start, "\x1F\x8B")) return lacks(gzip_ending, 8);
  if (starts_with(start, binary_format::magic)) return lacks(binary_ending);
  if (starts_with(start, "\n") && output.suffix == ".pftrace") return lacks(perfetto_ending);
  return has_failed;
}

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
