// A libFuzzer target for the binary reader. docs/contributing.md says how to run it.

#include <cstdint>
#include <cstdlib>
#include <tracelet/format/binary/writer.hpp>
#include <tracelet/format/json/writer.hpp>
#include <tracelet/format/perfetto/writer.hpp>

#include "support.hpp"

using namespace formats;

namespace {

template <std::derived_from<event_sink> Writer>
std::string convert(std::string const& file) {
  string_sink out;
  scratch memory;
  Writer writer(out, memory);
  read_bytes(file, writer);
  return out.bytes;
}

}  // namespace

// The input is taken as a whole file, and as records that get valid checksums.
extern "C" int LLVMFuzzerTestOneInput(std::uint8_t const* data, std::size_t size) {
  std::string_view const input(reinterpret_cast<char const*>(data), size);
  try {
    transcript raw;
    read_bytes(input, raw);
  } catch (binary_error const&) {  // a refused header is a right answer
  }

  std::string const file = in_blocks(input);
  transcript first;
  transcript second;
  read_bytes(file, first);
  if (read_bytes(convert<binary_writer>(file), second) || first.lines != second.lines) std::abort();
  convert<perfetto_writer>(file);
  convert<json_writer>(file);
  return 0;
}
