// A libFuzzer target: any bytes are read, summarized and converted, or refused with a trace_error.
// Build the target fuzz-reader with Clang, and give it a folder of small traces.

#include <cstdint>
#include <cstdlib>
#include <sstream>
#include <string>
#include <tracelet/analysis/spans/span_groups.hpp>

#include "common/call_tree.hpp"
#include "input/spooled_trace.hpp"
#include "ops/operator_tables.hpp"
#include "outcome.hpp"
#include "output/chrome_writer.hpp"

namespace {

using namespace tracelet;
using namespace tracelet::cli;

void require(bool condition) {
  if (!condition) std::abort();
}

void read_text(std::string const& text, event_sink& sink, read_options const& options = {}) {
  std::istringstream in(text);
  read_with_parts(in, "input", sink, options, command_parts());
}

void check_statistics(spooled_trace& trace, summary_options const& options) {
  span_table spans(options);
  trace.replay(spans);
  span_groups groups;
  groups.add(spans);
  for (span_totals const& row : groups.totals()) {
    require(0 <= row.self_ns && row.self_ns <= row.total_ns && 0 <= row.min_ns);
  }
  call_tree tree;
  tree.add(spans);
  require(tree.depth_first().size() <= tree.size());
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(std::uint8_t const* data, std::size_t size) {
  std::string const text(reinterpret_cast<char const*>(data), size);
  // The faster parser changes nothing. Inflaters may stop at other places in damaged data.
  if (!text.starts_with("\x1f") && !text.starts_with('\n'))
    require(outcome_of(text, {}, command_parts()) == outcome_of(text, {}, {}));
  spooled_trace trace;
  try {
    read_text(text, trace);
  } catch (trace_error const&) {
    return 0;
  }
  check_statistics(trace, {});
  check_statistics(trace, {group_by::argument, "op_name", {}, {1000, 50'000}, 1, true});
  check_statistics(
      trace,
      {.by = group_by::step, .then_by = {{group_by::thread}}, .names = {"*a*"}, .skip_steps = 1});
  operator_spans operators(0);
  read_text(text, operators, operator_spans::needed_input());
  operator_tables(operators).top_nodes(false, 0);

  // Whatever is read can be written, and read again.
  string_sink json;
  scratch memory;
  chrome_writer writer(json, memory);
  trace.replay(writer);
  origin_finder again;
  read_text(json.text, again);
  return 0;
}
