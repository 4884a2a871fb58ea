// Figures that do not depend on the machine's speed. `instructions` marks each loop for callgrind;
// `bytes LOOP` prints the storage that one of its spans takes.

#include "harness/loops.hpp"

#include <valgrind/callgrind.h>

#include <cstdio>
#include <map>
#include <string>

#include "counts/library.hpp"
#include "harness/c_loops.h"
#include "harness/tally.hpp"

namespace {

using namespace bench;
using span_loop = void (*)(std::int64_t);

using ring = counted<tracelet::storage::ring<>>;
using untraced = tracelet::null_tracer;

constexpr std::int64_t first_hits = 10;
constexpr std::int64_t counted_spans = 200'000;
constexpr std::int64_t spans_per_loop = first_hits + counted_spans;

/// Leaves out the site's first hit, but not the refills.
void count(char const* label, span_loop loop) {
  std::string const mark = label + (" " + std::to_string(counted_spans));
  loop(first_hits);
  CALLGRIND_ZERO_STATS;
  loop(counted_spans);
  CALLGRIND_DUMP_STATS_AT(mark.c_str());
}

/// Patterns of which none matches a loop's spans.
std::string other_names(int patterns) {
  std::string filter = "layer0*";
  for (int i = 1; i < patterns; ++i) filter += ",layer" + std::to_string(i) + "*";
  return filter;
}

void count_instructions() {
  count("loop", empty_spans<untraced>);
  count("call_loop", traced_calls<untraced>);

  count("on", empty_spans<trace>);
  count("integers", two_integers<trace>);
  count("part", parts<trace>);
  count("whole", wholes<trace>);
  count("name", run_time_names<trace>);
  count("interned", interned_names<trace>);
  count("c", constant_c_spans);
  count("c_name", named_c_spans);
  count("c_names", copied_c_operators);
  count("c_interned", interned_c_operators);
  count("c_argument", c_operators_with_argument);
  count("phases", phases<trace>);
  count("call", traced_calls<trace>);
  count("journal", empty_spans<journalled>);
  count("journal_operator", operator_spans<journalled>);
  count("ring", empty_spans<ring>);
  count("operator", operator_spans<ring>);
  count("string", c_string_names<trace>);
  count("library", linked_calls);

  require(trace::set_filter("-barrier"));
  count("string_pattern", c_string_names<trace>);
  count("interned_pattern", interned_names<trace>);
  require(trace::set_filter("-op"));
  count("excluded", c_string_names<tracelet::category<trace, "op">>);

  require(trace::set_filter(other_names(1)));
  count("filtered", empty_spans<trace>);
  require(trace::set_filter(other_names(500)));
  count("filtered_many", empty_spans<trace>);
  require(trace::set_filter(""));

  trace::stop();
  count("off", empty_spans<trace>);
  count("c_off", constant_c_spans);
  count("call_off", traced_calls<trace>);

  journalled::stop();
  count("journal_off", empty_spans<journalled>);
  count("journal_call_off", traced_calls<journalled>);

  if (settle<journalled>(2 * spans_per_loop).dropped + settle<trace>(17 * spans_per_loop).dropped +
          settle<ring>(2 * spans_per_loop).dropped !=
      0) {
    throw std::runtime_error("spans were dropped, which costs less than keeping them");
  }
}

/// Overfills the storage, so that chunks' headers and unused ends count too.
void print_bytes(span_loop loop) {
  constexpr std::int64_t too_many = capacity / 8;
  loop(too_many);
  std::printf("%f\n", capacity / static_cast<double>(settle<trace>(too_many).kept));
}

}  // namespace

TRACELET_DEFINE_C(trace);

int main(int argc, char** argv) try {
  std::map<std::string, span_loop> const loops{{"empty", empty_spans<trace>},
                                               {"integers", two_integers<trace>},
                                               {"name", run_time_names<trace>},
                                               {"interned", interned_names<trace>},
                                               {"c", constant_c_spans},
                                               {"phases", phases<trace>},
                                               {"operator", operator_spans<trace>}};
  std::string const command = argc > 1 ? argv[1] : "";
  if (command == "instructions") {
    count_instructions();
  } else if (command == "bytes" && argc == 3 && loops.contains(argv[2])) {
    print_bytes(loops.at(argv[2]));
  } else {
    throw std::runtime_error("give 'instructions', or 'bytes' and a loop");
  }
} catch (std::exception const& error) {
  std::fprintf(stderr, "%s: %s\n", argv[0], error.what());
  return 1;
}
