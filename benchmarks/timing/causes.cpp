// What `traced_mutex` and `usage()` cost, each in turns with the same code without it.

#include <cstdio>
#include <mutex>
#include <shared_mutex>
#include <thread>
#include <tracelet/tracelet.hpp>

#include "in_turns.hpp"

namespace {

using trace = tracelet::tracer<tracelet::storage::ring<>,
                               tracelet::output::on_demand<tracelet::output::json<>>>;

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
