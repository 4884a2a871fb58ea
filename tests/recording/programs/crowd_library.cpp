// More threads than the block cache has entries for, and then others on the same stacks.

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <latch>
#include <thread>
#include <tracelet/tracelet.hpp>
#include <vector>

namespace {

using trace = tracelet::tracer<>;

constexpr int crowd = 600;

/// Enough for a thread to enter the block cache.
void record(int number, int count = 80) {
  for (int i = 0; i < count; ++i) TRACELET_SCOPE(trace, "work", tracelet::arg<"thread">(number));
}

/// Calls `meanwhile` when all have recorded, and none has ended.
void gather(int first, void (*meanwhile)()) {
  std::latch recorded(crowd);
  std::latch dismissed(1);
  std::vector<std::jthread> threads;
  threads.reserve(crowd);
  for (int number = first; number < first + crowd; ++number) {
    threads.emplace_back([&, number] {
      record(number);
      recorded.count_down();
      dismissed.wait();
      record(number, 2);
    });
  }
  recorded.wait();
  meanwhile();
  dismissed.count_down();
}

pthread_key_t key;
thread_local int own_number = 0;

/// Runs in every round of a thread's destructors, so also after the tracer's last.
void record_late(void* value) {
  TRACELET_SCOPE(trace, "late", tracelet::arg<"thread">(own_number));
  for (int i = 0; i < 200; ++i) TRACELET_INSTANT(trace, "filler");
  pthread_setspecific(key, value);
}

void record_late_in_turn() {
  record(-1);
  pthread_key_create(&key, record_late);
  for (int number = 0; number < 4; ++number) {
    std::jthread([number] {
      record(own_number = number);
      pthread_setspecific(key, &key);
    }).join();
  }
}

void gather_in_child() {
  pid_t const child = fork();
  if (child != 0) return void(waitpid(child, nullptr, 0));
  gather(0, [] {});
  _exit(trace::dump("child.json") ? 0 : 1);
}

}  // namespace

[[gnu::visibility("default")]] void run_library() {
  if (std::getenv("LATE") != nullptr) return record_late_in_turn();
  gather(0, gather_in_child);
  gather(crowd, [] {});
}
