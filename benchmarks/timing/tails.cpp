// How long single spans take, by the wall clock: the slowest are those that refill.

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <filesystem>
#include <thread>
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

template <class T, void (*Span)() = traced_function<T>, int PauseNs = 0>
figures tails() {
  using stopwatch = std::chrono::steady_clock;
  // Filled now, so that its own page faults are over.
  std::vector<std::chrono::duration<float, std::nano>> times(span_count, std::chrono::seconds(1));
  stopwatch::time_point last = stopwatch::now();
  for (auto& time : times) {
    Span();
    stopwatch::time_point const now = stopwatch::now();
    time = now - std::exchange(last, now);
    while (last - now < std::chrono::nanoseconds(PauseNs)) last = stopwatch::now();
  }
  double dropped = 0;
  if constexpr (T::enabled) dropped = static_cast<double>(settle<T>(span_count).dropped);

  // The first span starts the tracer, once in a program's life.
  double const first_ns = times.front().count();
  std::sort(times.begin() + 1, times.end());
  auto const at = [&times](double share) -> double {
    return times[static_cast<std::size_t>(share * (span_count - 1))].count();
  };
  return {at(0.9999), at(0.5), at(0.999), at(1) / 1000, first_ns / 1000, dropped};
}

[[gnu::noinline]] void journalled_operator() {
  using tracelet::arg;
  static tracelet::name const name = journalled::intern(run_time_name());
  TRACELET_SCOPE_DYNAMIC(journalled, name, arg<"ne0">(4096), arg<"ne1">(32), arg<"ne2">(1),
                         arg<"ne3">(1));
  unknown_work();
}

/// Between the spans, so that a run lasts through many of the disk's flushes.
constexpr int pause_ns = 2000;

/// Another process writes to the same disk as fast as it can. It syncs the whole file system again
/// and again, which makes the system write the journal's mapped pages too.
template <figures (*Repeat)()>
figures under_flood() {
  pid_t const flooder = ::fork();
  if (flooder == 0) {
    std::vector<char> const bytes(4 << 20, 'x');
    for (int const file = ::open("flood", O_WRONLY | O_CREAT, 0600);; ::syncfs(file)) {
      if (::ftruncate(file, 0) != 0) ::_exit(1);
      for (int i = 0; i < 64; ++i) {
        if (::write(file, bytes.data(), bytes.size()) < 0) ::_exit(1);
      }
    }
  }
  std::this_thread::sleep_for(std::chrono::milliseconds(500));
  figures const found = Repeat();
  ::kill(flooder, SIGKILL);
  int status = 0;
  ::waitpid(flooder, &status, 0);
  std::filesystem::remove("flood");
  if (!WIFSIGNALED(status)) throw std::runtime_error("the flood has failed");
  return found;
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
  return run(
      {"Single spans, with the stopwatch's own time",
       5,
       {{"p99.99, ns", 0},
        {"p50, ns", 0},
        {"p99.9, ns", 0},
        {"Worst, µs", 1},
        {"First, µs", 1},
        {"Dropped", 0, true}},
       {{"noise", "No span: the stopwatch and the machine", tails<tracelet::null_tracer>},
        {"journal", "The journal", tails<journalled>},
        {"operator", "The same with an operator", tails<journalled, journalled_operator>},
        {"flood_noise", "No span, 2 µs apart, while the disk is flooded",
         under_flood<
             tails<tracelet::null_tracer, traced_function<tracelet::null_tracer>, pause_ns>>},
        {"flood_journal",
         "The same in the journal",
         under_flood<tails<journalled, traced_function<journalled>, pause_ns>>,
         {20'000}},
        {"flood_operator",
         "The same with an operator",
         under_flood<tails<journalled, journalled_operator, pause_ns>>,
         {20'000}},
        {"growing", "`storage::growing`", tails<trace>},
        {"small_pages", "The same without huge pages", in_small_pages},
        {"reserved", "The same after `reserve`", paid_up_front<trace>},
        {"ring", "`storage::ring`", tails<ring>},
        {"ring_reserved", "The same after `reserve`", paid_up_front<ring>},
        {"mapped", "`storage::mapped`", tails<counted<storage::mapped<>>>}}},
      argc, argv);
}
