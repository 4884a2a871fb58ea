#pragma once

#include <cstdint>
#include <string_view>
#include <tracelet/event/event.hpp>
#include <tracelet/io/file_sink.hpp>

// The file beside a trace that holds its tensors' data. See docs/formats.md.

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

inline constexpr std::string_view tensor_file_magic = "\x89TRACTEN";
inline constexpr std::uint64_t tensor_file_version = 1;

TRACELET_DETAIL_COLD inline text_buffer tensor_file_path(std::string_view trace_path) {
  return {without_suffix(trace_path, ".gz"), ".tensors"};
}

class tensor_file_writer {
 public:
  /// The trace's base time ties the two files together.
  TRACELET_DETAIL_COLD tensor_file_writer(std::string_view trace_path, std::int64_t base_time_ns)
      : file(tensor_file_path(trace_path)) {
    file.write(tensor_file_magic);
    write_numbers(tensor_file_version, static_cast<std::uint64_t>(base_time_ns));
  }

  /// `e` is a `tensor_data` event.
  TRACELET_DETAIL_COLD void write(event const& e) {
    if (e.args.empty()) return;
    write_numbers(e.id, e.args[0].text.size());
    file.write(e.args[0].text);
  }

  file_sink file;

 private:
  TRACELET_DETAIL_COLD void write_numbers(std::uint64_t first, std::uint64_t second) {
    char bytes[16];
    for (unsigned i = 0; i < 16; ++i) {
      bytes[i] = static_cast<char>((i < 8 ? first : second) >> (i % 8 * 8) & 0xFFU);
    }
    file.write({bytes, sizeof bytes});
  }
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
