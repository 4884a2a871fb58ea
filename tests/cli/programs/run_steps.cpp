// The README's first program, which takes its steps from its arguments. A number makes so many
// calls, and the other words are in `main`.

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <future>
#include <map>
#include <string>
#include <thread>
#include <tracelet/tracelet.hpp>

using trace = tracelet::tracer<>;

namespace {

void multiply(int rows) { TRACELET_SCOPE(trace, "multiply", tracelet::arg<"rows">(rows)); }

/// It returns in the parent once the child has been killed.
void fork_child() {
  if (::fork() != 0) return void(::wait(nullptr));
  TRACELET_SCOPE(trace, "child");
  multiply(1);
  std::raise(SIGKILL);
}

void await_file(char const* path) {
  while (::access(path, F_OK) != 0) ::usleep(1000);
}

/// Many threads that end, and one that stays, outside any span.
void start_threads() {
  for (int i = 0; i < 5000; ++i) std::thread(multiply, 1).join();
  std::promise<void> has_worked;
  std::future<void> const done = has_worked.get_future();
  std::thread([has_worked = std::move(has_worked)]() mutable {
    TRACELET_THREAD_NAME(trace, "idle");
    multiply(1);
    has_worked.set_value();
    ::pause();
  }).detach();
  done.wait();
}

void log_weights() {
  float const weights[] = {1, 2, 3};
  TRACELET_VALUE(trace, "weights", tracelet::tensor(weights, {3}));
}

}  // namespace

int main(int /*count*/, char** words) {
  rlimit const no_core{};
  ::setrlimit(RLIMIT_CORE, &no_core);
  std::map<std::string, int> const signals = {
      {"SIGINT", SIGINT}, {"SIGTERM", SIGTERM}, {"SIGSEGV", SIGSEGV}, {"SIGKILL", SIGKILL}};
  // A shell's background job ignores the first, and a sanitizer catches the second.
  for (int const number : {SIGINT, SIGSEGV}) std::signal(number, SIG_DFL);

  TRACELET_SCOPE(trace, "main");
  while (*++words != nullptr) {
    std::string const word = *words;
    for (long calls = std::strtol(*words, nullptr, 10); calls > 0; --calls) multiply(64);
    if (signals.contains(word)) std::raise(signals.at(word));
    if (word == "abort") std::abort();
    if (word == "_exit") ::_exit(0);
    if (word == "exec") ::execvp(words[1], words + 1);
    if (word == "dump" && !trace::dump()) return 1;
    if (word == "clear") trace::clear();
    if (word == "fork") fork_child();
    if (word == "threads") start_threads();
    if (word == "tensor") log_weights();
    // The next word names a file.
    if (word == "mark") std::ofstream const mark(*++words);
    if (word == "await") await_file(*++words);
  }
}
