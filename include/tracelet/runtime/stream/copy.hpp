#pragma once

#include <tracelet/io/read_back.hpp>
#include <tracelet/runtime/files/file_namer.hpp>
#include <tracelet/runtime/stream/part.hpp>

// A stream's events are gone from memory, so a dump is a copy of its file, with an end put on it.

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

TRACELET_DETAIL_COLD inline checked_status copy_stream(open_outputs::entry const& from,
                                                       trace_info const& info, byte_sink& to) {
  watched_sink sink(&to);
  if (int const error = read_back(*from.file, sink)) return status_of(error);
  scratch memory;
  open_outputs ending(memory);
  ending.add(*from.spec, &sink);
  if (ending.is_usable()) ending.finish(stream_part::info_for(from, info));
  return status_of(memory.exhausted() ? ENOMEM : sink.failed ? EIO : 0);
}

/// Copies the tensors' file too, and adds the new files to `finished`.
TRACELET_DETAIL_COLD inline checked_status copy_stream(open_outputs::entry const& from,
                                                       trace_info const& info,
                                                       std::string_view path, path_list& finished) {
  file_sink copy(path, platform::host_patience_ms);
  if (from.tensors != nullptr && !copy.failed()) {
    file_sink tensors(tensor_file_path(path), platform::host_patience_ms, copy.permissions());
    tensors.fail(read_back(*from.tensors, tensors));
    if (checked_status result = tensors.commit(); !result) return result;
    finished.add(tensors.path());
  }
  copy.fail(copy_stream(from, info, copy).code());
  checked_status result = copy.commit();
  if (result) finished.add(path);
  return result;
}

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
