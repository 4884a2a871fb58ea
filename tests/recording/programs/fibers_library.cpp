// One fiber, which two threads take turns to run.

#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include <thread>
#include <tracelet/tracelet.hpp>

namespace {

using trace = tracelet::tracer<tracelet::storage::ring<>>;

constexpr int turns = 20;
ucontext_t fiber;
ucontext_t runner;
char stack[1 << 20];

void body() {
  for (;;) {
    for (int i = 0; i < 100; ++i)
      TRACELET_SCOPE(trace, "work", tracelet::arg<"tid">(syscall(SYS_gettid)));
    swapcontext(&fiber, &runner);
  }
}

}  // namespace

[[gnu::visibility("default")]] void run_library() {
  getcontext(&fiber);
  fiber.uc_stack.ss_sp = stack;
  fiber.uc_stack.ss_size = sizeof stack;
  makecontext(&fiber, body, 0);
  auto const take_turn = [] { swapcontext(&runner, &fiber); };
  for (int turn = 0; turn < turns; turn += 2) {
    take_turn();
    std::thread(take_turn).join();
  }
}
