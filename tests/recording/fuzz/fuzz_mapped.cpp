// A libFuzzer target for the mapped reader and the decoder: fuzz-mapped, in a build with Clang.
//
// Most of a mapped file is unused catalog, so an input is the first 4 KiB and then the chunks.

#include <sstream>
#include "analysis/import/memory/mapped_reader.hpp"

#include "fuzzed_outputs.hpp"

extern "C" int LLVMFuzzerTestOneInput(std::uint8_t const* data, std::size_t size) {
  using namespace tracelet;
  std::string bytes(reinterpret_cast<char const*>(data), size);
  if (size > 4096) bytes.insert(4096, 65536 - 4096, '\0');

  fuzzed_outputs sink;
  std::istringstream in(bytes);
  try {
    analysis::read_mapped(in, sink);
  } catch (trace_error const&) {
  }
  return 0;
}
