// A libFuzzer target for the mapped reader and the decoder: fuzz-mapped, in a build with Clang.
//
// Most of a mapped file is unused catalog, so an input is the first 4 KiB and then the chunks.

#include <sstream>
#include <tracelet/analysis/read/mapped_reader.hpp>
#include <tracelet/format/json/writer.hpp>
#include <tracelet/stats/live_totals.hpp>

extern "C" int LLVMFuzzerTestOneInput(std::uint8_t const* data, std::size_t size) {
  using namespace tracelet;
  std::string bytes(reinterpret_cast<char const*>(data), size);
  if (size > 4096) bytes.insert(4096, 65536 - 4096, '\0');

  struct outputs final : event_sink {
    void start(trace_info const& info) override { json.start(info); }
    void write(event const& e) override {
      if (e.duration_ns < 0) std::abort();
      json.write(e);
      totals.write(e);
    }
    void finish(trace_info const& info) override { json.finish(info); }

    struct : byte_sink {
      bool write(std::string_view /*bytes*/) override { return true; }
    } nowhere;
    detail::scratch memory;
    detail::json_writer json{nowhere, memory};
    detail::live_totals totals{memory};
  } sink;

  std::istringstream in(bytes);
  try {
    detail::read_mapped(in, sink);
  } catch (trace_error const&) {
  }
  return 0;
}
