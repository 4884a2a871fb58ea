// A libFuzzer target for the binary reader. docs/contributing.md says how to run it.

#include <cstdint>
#include <cstdlib>

#include "any_records.hpp"

using namespace formats;

// The input is taken as a whole file, and as records that get valid checksums.
extern "C" int LLVMFuzzerTestOneInput(std::uint8_t const* data, std::size_t size) {
  std::string_view const input(reinterpret_cast<char const*>(data), size);
  try {
    transcript raw;
    read_bytes(input, raw);
  } catch (binary_error const&) {  // a refused header is a right answer
  }

  if (!survives_copying(input)) std::abort();
  return 0;
}
