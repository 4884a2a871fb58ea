// The storages of bounded size over a long run: the peak of memory must not grow with it.

#include <cmath>
#include <filesystem>
#include <tracelet/analysis/read_trace.hpp>

#include "harness/loops.hpp"
#include "harness/meters.hpp"
#include "harness/table.hpp"
#include "harness/tally.hpp"

namespace {

using namespace bench;
using tracelet::when_full;
namespace output = tracelet::output;
namespace storage = tracelet::storage;

constexpr std::int64_t span_count = 100'000'000;
constexpr std::int64_t bare_count = 20'000'000;
constexpr std::int64_t early_count = span_count / 10;

template <when_full Full>
using streamed = tracelet::tracer<storage::streaming<16 * 1024 * 1024, Full>,
                                  output::tee<output::binary<"stream.tracelet">, counting>>;
using totalled = tracelet::tracer<storage::totals<>, output::on_demand<output::summary<>>>;

template <class T>
tally settle_stream(std::int64_t made) {
  tally const found = settle<T>(made);
  std::filesystem::remove("stream.tracelet");
  std::filesystem::remove("journal.tracelet");
  return found;
}

tally settle_totals(std::int64_t made) {
  tally found;
  for (tracelet::span_totals const& row : totalled::totals()) found.kept += row.calls;
  return found.accounting_for(made);
}

double early_peak_bytes = 0;

template <class T>
void long_run(std::int64_t count) {
  empty_spans<T>(early_count);
  early_peak_bytes = peak_resident_bytes();
  empty_spans<T>(count - early_count);
}

template <class T, tally (*Settle)(std::int64_t) = settle<T>>
figures endure() {
  cost const each = time_spans(long_run<T>, span_count);
  double const peak_bytes = peak_resident_bytes();
  tally const found = Settle(span_count);
  return {each.thread_ns / each.floor_ns,
          each.process_ns / each.floor_ns,
          each.wall_ns / each.floor_ns,
          early_peak_bytes / mebibyte,
          peak_bytes / mebibyte,
          static_cast<double>(found.kept),
          static_cast<double>(found.dropped)};
}

/// The binary file is the only output, so the spans are counted by reading it.
figures stream_alone() {
  using alone = tracelet::tracer<storage::streaming<>, output::binary<"alone.tracelet">>;
  cost const each = time_spans(empty_spans<alone>, bare_count);
  double const peak_bytes = peak_resident_bytes();
  require(alone::shutdown());
  struct : tracelet::event_sink {
    void write(tracelet::event const& e) override { counter.write(e); }
    void finish(tracelet::trace_info const& info) override { counter.finish(info); }
    counting counter;
  } sink;
  tracelet::read_trace("alone.tracelet", sink);
  std::filesystem::remove("alone.tracelet");
  tally const found = counting::last.accounting_for(bare_count);
  return {each.thread_ns / each.floor_ns,
          each.process_ns / each.floor_ns,
          each.wall_ns / each.floor_ns,
          NAN,
          peak_bytes / mebibyte,
          static_cast<double>(found.kept),
          static_cast<double>(found.dropped)};
}

template <when_full Full>
constexpr auto endure_stream = endure<streamed<Full>, settle_stream<streamed<Full>>>;

}  // namespace

int main(int argc, char** argv) {
  return run(
      {"100 million spans",
       1,
       {{"Thread CPU, floors"},
        {"Process CPU, floors"},
        {"Wall time, floors"},
        {"Peak after 10 million, MiB", 1},
        {"Peak at the end, MiB", 1},
        {"Kept", 0},
        {"Dropped", 0, true}},
       {{"journal", "The journal", endure<journalled, settle_stream<journalled>>},
        {"ring", "`storage::ring`", endure<counted<storage::ring<>>>},
        {"streaming_wait", "`storage::streaming`, waiting", endure_stream<when_full::wait>},
        {"streaming_drop", "`storage::streaming`, dropping", endure_stream<when_full::drop>},
        {"streaming_alone", "The same for 20 million, with no counting output", stream_alone},
        {"totals", "`storage::totals`", endure<totalled, settle_totals>}}},
      argc, argv);
}
