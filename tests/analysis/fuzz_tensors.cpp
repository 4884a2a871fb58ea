// A libFuzzer target: a trace, a NUL, and its side file. Its tensors are listed and compared with
// themselves.

#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <tracelet/analysis/read_trace.hpp>

#include "analysis/export/npy.hpp"
#include "analysis/queries/tensors/tensor_pairs.hpp"

extern "C" int LLVMFuzzerTestOneInput(std::uint8_t const* data, std::size_t size) {
  using namespace tracelet;
  using namespace tracelet::analysis;
  std::string_view const bytes(reinterpret_cast<char const*>(data), size);
  std::string_view const trace = bytes.substr(0, bytes.find('\0'));
  std::string const path =
      std::filesystem::temp_directory_path() / ("fuzzed-" + std::to_string(::getpid()) + ".json");
  std::ofstream(path, std::ios::binary) << trace;
  std::ofstream(path + ".tensors", std::ios::binary)
      << bytes.substr(std::min(trace.size() + 1, size));
  patterns const all("");
  tensor_log log(all);
  try {
    read_trace(path, log, {.tensor_data = true});
  } catch (trace_error const&) {
    return 0;
  }
  for (tensor_pair const& pair : pair_tensors(log, log, {})) {
    if (!pair.matched() || pair.difference.past_tolerance) std::abort();
    string_sink npy;
    if (log.has_data(*pair.other))
      write_npy(npy, pair.other->shape, {pair.other->type, log.data(*pair.other)});
  }
  return 0;
}
