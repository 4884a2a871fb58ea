#include "harness/meters.hpp"

#include <sys/prctl.h>
#include <sys/resource.h>

#include <barrier>
#include <ctime>
#include <fstream>
#include <stdexcept>
#include <string>
#include <thread>
#include <tracelet/clock/fast.hpp>
#include <vector>

namespace bench {
namespace {

double read_ns(clockid_t clock) {
  timespec now{};
  ::clock_gettime(clock, &now);
  return static_cast<double>(now.tv_sec) * 1e9 + static_cast<double>(now.tv_nsec);
}

double to_ns(timeval time) {
  return static_cast<double>(time.tv_sec) * 1e9 + static_cast<double>(time.tv_usec) * 1e3;
}

double read_bytes(char const* path, std::string_view key) {
  std::ifstream file(path);
  std::string word;
  while (file >> word && word != key) continue;
  double kibibytes = 0;
  if (!(file >> kibibytes)) throw std::runtime_error(std::string(key) + " is not in " + path);
  return kibibytes * 1024;
}

constexpr int floor_pairs = 1'000'000;

}  // namespace

double thread_cpu_ns() { return read_ns(CLOCK_THREAD_CPUTIME_ID); }
double process_cpu_ns() { return read_ns(CLOCK_PROCESS_CPUTIME_ID); }
double wall_ns() { return read_ns(CLOCK_MONOTONIC); }

cpu_time cpu_used(int who) {
  rusage used{};
  ::getrusage(who, &used);
  return {to_ns(used.ru_utime), to_ns(used.ru_stime)};
}

double resident_bytes() { return read_bytes("/proc/self/smaps_rollup", "Rss:"); }
double peak_resident_bytes() { return read_bytes("/proc/self/status", "VmHWM:"); }
double huge_page_bytes() { return read_bytes("/proc/self/smaps_rollup", "AnonHugePages:"); }

void refuse_huge_pages() {
  if (::prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0) != 0) {
    throw std::runtime_error("huge pages cannot be switched off");
  }
}

// The readings are not even stored, and their halves not joined: no tracer could do less.
double floor_ns() {
  double const start = thread_cpu_ns();
  for (int i = 0; i < floor_pairs; ++i) {
    asm volatile("" : : "r"(tracelet::clock::fast::split_now().low));
    asm volatile("" : : "r"(tracelet::clock::fast::split_now().low));
  }
  return (thread_cpu_ns() - start) / floor_pairs;
}

cost time_spans(span_loop loop, std::int64_t count, int threads) {
  std::vector<cost> shares(static_cast<std::size_t>(threads));
  std::barrier together(threads);
  auto const take_share = [&](cost& share) {
    double const floor_before = floor_ns();
    together.arrive_and_wait();
    double const wall_start = wall_ns();
    double const start = thread_cpu_ns();
    loop(count / threads);
    share.thread_ns = thread_cpu_ns() - start;
    share.wall_ns = wall_ns() - wall_start;
    share.floor_ns = (floor_before + floor_ns()) / 2;
  };

  double const bytes_before = resident_bytes();
  double const process_start = process_cpu_ns();
  std::vector<std::thread> others;
  for (std::size_t i = 1; i < shares.size(); ++i) {
    others.emplace_back(take_share, std::ref(shares[i]));
  }
  take_share(shares.front());
  for (std::thread& other : others) other.join();

  auto const spans = static_cast<double>(count);
  cost total{.process_ns = (process_cpu_ns() - process_start) / spans};
  total.bytes = (resident_bytes() - bytes_before) / spans;
  for (cost const& share : shares) {
    total.floor_ns += share.floor_ns / threads;
    total.thread_ns += share.thread_ns / spans;
    total.wall_ns += share.wall_ns / spans;
    total.process_ns -= share.floor_ns * 2 * floor_pairs / spans;
  }
  return total;
}

}  // namespace bench
