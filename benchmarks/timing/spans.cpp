// What a span costs in a tight loop. A policy joins by one line in `main`.

#include <dlfcn.h>

#include "harness/c_loops.h"
#include "timing/peers/rows.hpp"
#include "timing/tracelet_spans.hpp"

extern "C" bench::library_spans const linked_spans;

namespace {

using namespace bench;
namespace storage = tracelet::storage;

/// The default tracer, with room for the spans that have arguments.
using trace = counted<storage::growing<1024 * 1024 * 1024>>;

using ring = counted<storage::ring<>>;

library_spans const& loaded_spans() {
  void* const plugin = ::dlopen(BENCH_PLUGIN, RTLD_NOW);
  void const* const found = plugin != nullptr ? ::dlsym(plugin, "loaded_spans") : nullptr;
  if (found == nullptr) throw std::runtime_error("cannot load " BENCH_PLUGIN);
  return *static_cast<library_spans const*>(found);
}

template <span_loop Loop>
figures with_unrelated_pattern() {
  require(trace::set_filter("-barrier"));
  return spans<trace, Loop>();
}

figures in_excluded_category() {
  require(trace::set_filter("-op"));
  TRACELET_INSTANT(trace, "kept");  // or the tracer would warn that nothing is
  timed_spans const timed(c_string_names<tracelet::category<trace, "op">>, span_count);
  settle<trace>(0);
  return timed.with_losses(0, 0);
}

figures in_small_pages() {
  refuse_huge_pages();
  return spans<trace>();
}

figures paid_up_front() {
  require(trace::reserve(span_count * 16));
  return spans<trace>();
}

/// A control with no tracer: what two readings cost this machine once they go to fresh memory.
void store_readings(std::int64_t count) {
  auto const readings = 2 * static_cast<std::size_t>(count);
  auto* const memory = reinterpret_cast<std::uint64_t*>(
      tracelet::detail::platform::take_pages(readings * sizeof(std::uint64_t), true));
  if (memory == nullptr) throw std::bad_alloc();
  for (std::size_t i = 0; i < readings; i += 2) {
    memory[i] = tracelet::clock::fast::now();
    unknown_work();
    memory[i + 1] = tracelet::clock::fast::now();
  }
}

figures bare_stores() { return timed_spans(store_readings, span_count).with_losses(0, 0); }

figures switched_off() {
  trace::stop();
  timed_spans const timed(empty_spans<trace>, span_count);
  settle<trace>(0);
  return timed.with_losses(0, 0);
}

}  // namespace

TRACELET_DEFINE_C(trace);

int main(int argc, char** argv) {
  std::vector<row> rows{
      {"empty", "Empty span", spans<trace>, {1.12}},
      {"stores", "No tracer: two readings, stored in fresh memory", bare_stores},
      {"small_pages", "Empty span, without huge pages", in_small_pages},
      {"reserved", "Empty span, after `reserve`", paid_up_front},
      {"integers", "Two integer arguments", spans<trace, two_integers<trace>>, {1.15}},
      {"part", "With `part_of`", spans<trace, parts<trace>>, {1.25}},
      {"whole", "With `context()`", spans<trace, wholes<trace>>, {1.25}},
      {"name", "A 16-byte run-time name", spans<trace, run_time_names<trace>>, {1.3}},
      {"interned", "An interned name", spans<trace, interned_names<trace>>, {1.12}},
      {"interned_pattern",
       "The same, with an unrelated pattern",
       with_unrelated_pattern<interned_names<trace>>,
       {1.15, "interned"}},
      {"string", "A name as a C string", spans<trace, c_string_names<trace>>},
      {"string_pattern",
       "The same, with an unrelated pattern",
       with_unrelated_pattern<c_string_names<trace>>,
       {1.15, "string"}},
      {"string_excluded", "The same, with its category excluded", in_excluded_category},
      {"operator",
       "An interned name and four integers, in a ring",
       spans<ring, operator_spans<ring>>,
       {1.15}},
      {"operator_library",
       "The same in a `-fPIC` shared library",
       linked_spans.operators,
       {1.1, "operator"}},
      {"operator_plugin",
       "The same after `dlopen`",
       [] { return loaded_spans().operators(); },
       {1.1, "operator"}},
      {"c", "From C, a constant name", spans<trace, constant_c_spans>, {1.25}},
      {"c_name", "From C, a 16-byte run-time name", spans<trace, named_c_spans>, {1.5}},
      {"c_names", "From C, 256 such names in turn", spans<trace, copied_c_operators>, {1.5}},
      {"c_interned", "The same, interned", spans<trace, interned_c_operators>, {1.25}},
      {"c_argument", "The same with an integer", spans<trace, c_operators_with_argument>},
      {"phases", "Back-to-back phases", spans<trace, phases<trace>>, {0.65}},
      {"threads", "Two threads", spans<trace, empty_spans<trace>, 2>, {1.1, "empty"}},
      {"call", "A traced function, with its call", spans<trace, traced_calls<trace>>},
      {"library", "The same in a `-fPIC` shared library", linked_spans.calls, {1.1, "call"}},
      {"plugin", "The same after `dlopen`", [] { return loaded_spans().calls(); }, {1.1, "call"}},
      {"off", "Switched off", switched_off},
      {"ring", "`storage::ring`", spans<ring>, {1.08}},
      {"mapped", "`storage::mapped`", spans<counted<storage::mapped<>>>, {1.2}},
      {"fixed", "`storage::fixed`", spans<counted<storage::fixed<192 * 1024 * 1024>>>},
      {"steady", "`clock::steady`", spans<counted<tracelet::clock::steady>>},
  };
  add_peers(rows);
  return run({"Spans in a tight loop", 9, span_columns(), rows}, argc, argv);
}
