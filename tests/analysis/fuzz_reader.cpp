// A libFuzzer target for all readers. docs/contributing.md says how to run it.

#include "any_input.hpp"

extern "C" int LLVMFuzzerTestOneInput(std::uint8_t const* data, std::size_t size) {
  tracelet::analysis::try_any_input({reinterpret_cast<char const*>(data), size});
  return 0;
}
