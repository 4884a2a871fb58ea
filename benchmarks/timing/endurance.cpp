// The storages of bounded size over a long run: the peak of memory must not grow with it.

#include <filesystem>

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
constexpr std::int64_t early_count = span_count / 10;

template <when_full Full>
using streamed = tracelet::tracer<storage::streaming<16 * 1024 * 1024, Full>,
                                  output::tee<output::binary<"stream.tracelet">, counting>>;
using totalled = tracelet::tracer<storage::totals<>, output::on_demand<output::summary<>>>;

template <class T>
tally settle_stream(std::int64_t made) {
  tally const found = settle<T>(made);
  std::filesystem::remove("stream.tracelet");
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

template <when_full Full>
constexpr auto endure_stream = endure<streamed<Full>, settle_stream<streamed<Full>>>;

}  // namespace

int main(int argc, char** argv) {
  return run({"100 million spans",
              1,
              {{"Thread CPU, floors"},
               {"Process CPU, floors"},
               {"Wall time, floors"},
               {"Peak after 10 million, MiB", 1},
               {"Peak after 100 million, MiB", 1},
               {"Kept", 0},
               {"Dropped", 0, true}},
              {{"ring", "`storage::ring`", endure<counted<storage::ring<>>>},
               {"streaming_wait", "`storage::streaming`, waiting", endure_stream<when_full::wait>},
               {"streaming_drop", "`storage::streaming`, dropping", endure_stream<when_full::drop>},
               {"totals", "`storage::totals`", endure<totalled, settle_totals>}}},
             argc, argv);
}
