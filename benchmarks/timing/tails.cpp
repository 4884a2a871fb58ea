// How long single spans take, by the wall clock: the slowest are those that refill.

#include <algorithm>
#include <chrono>
#include <vector>

#include "harness/loops.hpp"
#include "harness/meters.hpp"
#include "harness/table.hpp"
#include "harness/tally.hpp"

namespace {

using namespace bench;
using trace = counted<>;
namespace storage = tracelet::storage;

constexpr std::int64_t span_count = 2'000'000;

template <class T>
figures tails() {
  using stopwatch = std::chrono::steady_clock;
  // Filled now, so that its own page faults are over.
  std::vector<std::chrono::duration<float, std::nano>> times(span_count, std::chrono::seconds(1));
  stopwatch::time_point last = stopwatch::now();
  for (auto& time : times) {
    traced_function<T>();
    stopwatch::time_point const now = stopwatch::now();
    time = now - std::exchange(last, now);
  }
  double dropped = 0;
  if constexpr (T::enabled) dropped = static_cast<double>(settle<T>(span_count).dropped);

  // The first span starts the tracer, once in a program's life.
  double const first_ns = times.front().count();
  std::sort(times.begin() + 1, times.end());
  auto const at = [&times](double share) -> double {
    return times[static_cast<std::size_t>(share * (span_count - 1))].count();
  };
  return {at(0.999), at(0.5), at(0.9999), at(1) / 1000, first_ns / 1000, dropped};
}

figures in_small_pages() {
  refuse_huge_pages();
  return tails<trace>();
}

template <class T>
figures paid_up_front() {
  require(T::reserve(span_count * 16));
  return tails<T>();
}

}  // namespace

int main(int argc, char** argv) {
  using ring = counted<storage::ring<>>;
  return run({"Single spans, with the stopwatch's own time",
              5,
              {{"p99.9, ns", 0},
               {"p50, ns", 0},
               {"p99.99, ns", 0},
               {"Worst, µs", 1},
               {"First, µs", 1},
               {"Dropped", 0, true}},
              {{"noise", "No span: the stopwatch and the machine", tails<tracelet::null_tracer>},
               {"growing", "`storage::growing`", tails<trace>},
               {"small_pages", "The same without huge pages", in_small_pages},
               {"reserved", "The same after `reserve`", paid_up_front<trace>},
               {"ring", "`storage::ring`", tails<ring>},
               {"ring_reserved", "The same after `reserve`", paid_up_front<ring>},
               {"mapped", "`storage::mapped`", tails<counted<storage::mapped<>>>}}},
             argc, argv);
}
