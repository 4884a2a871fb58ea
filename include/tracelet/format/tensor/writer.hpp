#pragma once

#include <cstdint>
#include <string_view>
#include <tracelet/base/text_buffer.hpp>
#include <tracelet/base/varint.hpp>
#include <tracelet/event/event.hpp>
#include <tracelet/output/byte_sink.hpp>

// The file beside a trace that holds its tensors' data. See docs/formats.md.

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

inline constexpr std::string_view tensor_file_magic = "\x89TRACTEN";
inline constexpr std::uint64_t tensor_file_version = 1;

TRACELET_DETAIL_COLD inline text_buffer tensor_file_path(std::string_view trace_path) {
  return {without_suffix(trace_path, ".gz"), ".tensors"};
}

TRACELET_DETAIL_COLD inline void write_tensor_numbers(byte_sink& out, std::uint64_t first,
                                                      std::uint64_t second) {
  char bytes[16];
  put_little_endian(put_little_endian(bytes, first, 8), second, 8);
  out.write({bytes, sizeof bytes});
}

/// The trace's base time ties the two files together.
TRACELET_DETAIL_INLINE void start_tensor_file(byte_sink& out, std::int64_t base_time_ns) {
  out.write(tensor_file_magic);
  write_tensor_numbers(out, tensor_file_version, static_cast<std::uint64_t>(base_time_ns));
}

/// `e` is a `tensor_data` event.
TRACELET_DETAIL_COLD inline void write_tensor_frame(byte_sink& out, event const& e) {
  if (e.args.empty()) return;
  write_tensor_numbers(out, e.id, e.args[0].text.size());
  out.write(e.args[0].text);
}

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
