#pragma once

#include <cstdlib>
#include <tracelet/format/json/writer.hpp>
#include <tracelet/stats/live_totals.hpp>

namespace tracelet {

/// Takes what a reader makes of any bytes, as the commands would.
struct fuzzed_outputs final : event_sink {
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
};

}  // namespace tracelet
