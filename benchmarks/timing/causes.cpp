// What `traced_mutex` and `usage()` cost, each in turns with the same code without it.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <mutex>
#include <shared_mutex>
#include <thread>
#include <tracelet/tracelet.hpp>
#include <vector>

namespace {

using trace = tracelet::tracer<tracelet::storage::ring<>,
                               tracelet::output::on_demand<tracelet::output::json<>>>;

[[gnu::noinline]] double time_ns(auto const& work) {
  constexpr int count = 20'000;
  auto const start = std::chrono::steady_clock::now();
  for (int i = 0; i < count; ++i) work();
  return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start)
             .count() /
         count;
}

void compare(char const* title, auto const& with, auto const& without) {
  std::vector<std::pair<double, double>> rounds(201);
  for (auto& [ratio, bare_ns] : rounds) {
    bare_ns = time_ns(without);
    ratio = time_ns(with) / bare_ns;
  }
  std::sort(rounds.begin(), rounds.end());
  std::printf("| %s | %.2f | %.1f |\n", title, rounds[100].first, rounds[100].second);
}

template <class Mutex, class Bare = Mutex>
void compare_locks(char const* title) {
  Mutex mutex;
  Bare bare;
  compare(
      title, [&] { std::lock_guard const held(mutex); }, [&] { std::lock_guard const held(bare); });
}

template <class Mutex>
void compare_traced(char const* title) {
  compare_locks<tracelet::traced_mutex<trace, "lock", Mutex>, Mutex>(title);
}

struct trying_mutex : std::mutex {
  void lock() {
    if (!try_lock()) std::mutex::lock();
  }
};

}  // namespace

int main() {
  std::puts(
      "### Locks and usage\n\n| Uncontended | × without it | Without it, ns |\n|---|--:|--:|");
  compare_traced<std::mutex>("`traced_mutex` of `std::mutex`, in a program with one thread");
  std::thread([] {}).join();
  compare_traced<std::mutex>("The same with more threads");
  compare_locks<trying_mutex, std::mutex>("No tracer, but `try_lock` in place of `lock`");
  compare_traced<std::shared_mutex>("`traced_mutex` of `std::shared_mutex`");
  auto const metered = [] { TRACELET_SCOPE(trace, "span", tracelet::usage()); };
  auto const plain = [] { TRACELET_SCOPE(trace, "span"); };
  compare("A span with `usage()`", metered, plain);
  trace::stop();
  compare("The same while switched off", metered, plain);
}
