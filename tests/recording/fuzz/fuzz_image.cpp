// A libFuzzer target for the search for an image, and its reader: fuzz-image, in a build with
// Clang.

#include <sstream>
#include "analysis/import/memory/image_search.hpp"

#include "fuzzed_outputs.hpp"

extern "C" int LLVMFuzzerTestOneInput(std::uint8_t const* data, std::size_t size) {
  using namespace tracelet;
  std::istringstream in(std::string(reinterpret_cast<char const*>(data), size));
  fuzzed_outputs sink;
  try {
    trace_notes notes;
    analysis::stream_source source(in);
    analysis::image_search(source).read(sink, notes);
  } catch (trace_error const&) {
  }
  return 0;
}
