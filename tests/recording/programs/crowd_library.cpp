// More threads than a shared library has seats for, and then others on the same stacks.

#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <latch>
#include <thread>
#include <tracelet/tracelet.hpp>
#include <vector>

namespace {

using trace = tracelet::tracer<>;

constexpr int crowd = 600;

void record(int number) {
  for (int i = 0; i < 3; ++i) TRACELET_SCOPE(trace, "work", tracelet::arg<"thread">(number));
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
      record(number);
    });
  }
  recorded.wait();
  meanwhile();
  dismissed.count_down();
}

void gather_in_child() {
  pid_t const child = fork();
  if (child != 0) return void(waitpid(child, nullptr, 0));
  gather(0, [] {});
  _exit(trace::dump("child.json") ? 0 : 1);
}

}  // namespace

[[gnu::visibility("default")]] void run_library() {
  gather(0, gather_in_child);
  gather(crowd, [] {});
}
