#pragma once

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <string_view>
#include <tracelet/analysis/read/binary/reader.hpp>
#include <tracelet/analysis/read/byte_source.hpp>
#include <tracelet/analysis/read/memory/mapped_reader.hpp>
#include <tracelet/analysis/read/trace_losses.hpp>
#include <tracelet/analysis/trace_error.hpp>
#include <tracelet/format/tensor/writer.hpp>
#include <vector>

// The formats other than JSON, from a `byte_source`.

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// A protobuf trace is packets, each a 0x0A and a size. That is also a line feed, but JSON holds no
/// bytes below a tab.
inline bool looks_like_protobuf(std::string_view start) noexcept {
  start = start.substr(0, 256);
  return start.starts_with('\n') &&
         std::any_of(start.begin(), start.end(), [](unsigned char c) { return c < '\t'; });
}

/// XPlane is protobuf too, and starts with the name of a plane.
inline bool is_xplane(std::string_view start) noexcept {
  return looks_like_protobuf(start) &&
         (contains(start.substr(0, 32), "/host:") || contains(start.substr(0, 32), "/device:"));
}

inline bool is_perfetto(std::string_view start) noexcept {
  return looks_like_protobuf(start) && !is_xplane(start);
}

inline void refuse_other_formats(std::string_view start) {
  for (std::string_view const magic : {"PK\x03\x04", "\x28\xB5\x2F\xFD", "\xFD\x37zXZ", "BZh"}) {
    if (start.starts_with(magic)) {
      refuse_at(0, {"this is zip, zstd, xz or bzip2 data, and only gzip is read; unpack it first"});
    }
  }
  if (start.starts_with(tensor_file_magic)) {
    refuse_at(0, {"this is only the data of a trace's tensors; give the trace beside it"});
  }
  if (is_xplane(start)) {
    refuse_at(0, {"this is an XPlane profile of JAX or TensorFlow; give the .trace.json.gz that "
                  "JAX writes beside it"});
  }
  if (is_perfetto(start)) {
    refuse_at(0, {"this is a Perfetto protobuf trace, which only a tracelet command built with "
                  "protozero reads"});
  }
}

inline void read_binary_source(byte_source& source, event_sink& sink, trace_notes& notes) {
  try {
    if (auto const damage = read_binary(pull_from(source), sink)) {
      notes.push_back(
          join({"reading stopped at byte ", decimal(damage->offset()), ": ", damage->what()}));
    }
  } catch (binary_error const& error) {
    refuse_at(error.offset(), {error.what()});
  }
}

/// A pipe is not looked into, since that would take its first bytes.
inline bool is_mapped_file(std::string const& path) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return false;
  std::string start(mapped_magic.size(), '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  return start == mapped_magic;
}

/// `in` is what `source` reads. Where it cannot seek, or is gzip, the file is held in memory.
inline void read_mapped_source(byte_source& source, std::istream& in, event_sink& sink,
                               std::int64_t from_ns) {
  in.clear();
  if (!source.is_packed() && in.tellg() == std::ssize(source.block())) {
    return read_mapped(in, sink, from_ns);
  }
  std::stringstream copy;
  copy.exceptions(std::ios::badbit);
  for (std::string_view block = source.block(); !block.empty(); block = source.advance()) {
    copy << block;
  }
  read_mapped(copy, sink, from_ns);
}

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
