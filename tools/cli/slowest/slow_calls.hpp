#pragma once

#include <cstdint>
#include <string>
#include <tracelet/analysis/summary_options.hpp>
#include <vector>

#include "input/input.hpp"

namespace tracelet::cli {

/// One slow call, and what is known of why.
struct slow_call {
  std::string name, thread, arguments;
  std::int64_t start_ns = 0, took_ns = 0, typical_ns = 0;
  /// The deepest span that holds most of the excess, the way to it, and its time here and in a
  /// typical call.
  std::string where = {}, path = {};
  std::int64_t where_ns = 0, where_typical_ns = 0;
  std::string_view cause = {};
  std::string evidence = {}, elsewhere = {};
  bool lacks_usage = false;
  /// It cuts this call out of the trace, for Perfetto.
  std::string command = {};
};

struct slow_call_query {
  std::vector<std::string> names;  // distinct
  bool is_glob = false;            // then there is one, which must have a call
  std::size_t most = 10;           // for each
  summary_options selection = {};
};

struct slow_name {
  std::uint64_t calls = 0;
  std::vector<slow_call> slowest;
};

/// For each name. It takes two passes, and one more before them if the selection has a window or
/// skips steps.
std::vector<slow_name> find_slow_calls(rereadable_input& input, slow_call_query const& query);

}  // namespace tracelet::cli
