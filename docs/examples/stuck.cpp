// A program that hangs, and whose trace says where, even after kill -9.

#include <chrono>
#include <thread>
#include <tracelet/tracelet.hpp>

using trace = tracelet::tracer<>;

int main() {
  TRACELET_SCOPE(trace, "serve");
  for (int number = 0; number < 100; ++number) {
    TRACELET_SCOPE(trace, "request", tracelet::arg<"number">(number));
    if (number != 42) continue;
    TRACELET_SCOPE(trace, "wait for cache");
    std::this_thread::sleep_for(std::chrono::seconds(30));
  }
}
