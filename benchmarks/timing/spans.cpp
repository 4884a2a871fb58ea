// What a span costs in a tight loop. A policy joins by one line in `main`.

#include "harness/c_loops.h"
#include "timing/peers/rows.hpp"
#include "timing/tracelet_spans.hpp"

namespace {

using namespace bench;
namespace storage = tracelet::storage;

/// The default tracer, with room for the spans that have arguments.
using trace = counted<storage::growing<1024 * 1024 * 1024>>;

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
      {"name", "A 16-byte run-time name", spans<trace, run_time_names<trace>>, {1.3}},
      {"interned", "An interned name", spans<trace, interned_names<trace>>},
      {"c", "From C, a constant name", spans<trace, constant_c_spans>, {1.25}},
      {"c_name", "From C, a 16-byte run-time name", spans<trace, named_c_spans>},
      {"phases", "Back-to-back phases", spans<trace, phases<trace>>, {0.65}},
      {"threads", "Two threads", spans<trace, empty_spans<trace>, 2>, {1.1, "empty"}},
      {"call", "A traced function, with its call", spans<trace, traced_calls<trace>>},
      {"library", "The same in a `-fPIC` shared library", spans_in_shared_library, {1.1, "call"}},
      {"off", "Switched off", switched_off},
      {"ring", "`storage::ring`", spans<counted<storage::ring<>>>, {1.08}},
      {"mapped", "`storage::mapped`", spans<counted<storage::mapped<>>>, {1.2}},
      {"fixed", "`storage::fixed`", spans<counted<storage::fixed<192 * 1024 * 1024>>>},
      {"steady", "`clock::steady`", spans<counted<tracelet::clock::steady>>},
  };
  add_peers(rows);
  return run({"Spans in a tight loop", 9, span_columns(), rows}, argc, argv);
}
