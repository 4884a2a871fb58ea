#pragma once

#include <tracelet/format/binary/writer.hpp>
#include <tracelet/format/json/writer.hpp>
#include <tracelet/format/perfetto/writer.hpp>

#include "support.hpp"

namespace formats {

template <std::derived_from<event_sink> Writer>
std::string convert_with(std::string const& file) {
  string_sink out;
  scratch memory;
  Writer writer(out, memory);
  read_bytes(file, writer);
  return out.bytes;
}

/// Whether what is read of any records, under valid checksums, is the same once it is written
/// again.
inline bool survives_copying(std::string_view records) {
  std::string const file = in_blocks(records);
  convert_with<perfetto_writer>(file);
  convert_with<json_writer>(file);
  transcript first;
  transcript second;
  read_bytes(file, first);
  return !read_bytes(convert_with<binary_writer>(file), second) && first.lines == second.lines;
}

}  // namespace formats
