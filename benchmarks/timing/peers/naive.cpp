// The tracer that one writes in an afternoon: the steady clock, a mutex and a vector.

#include <array>
#include <chrono>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "timing/peers/peer.hpp"

namespace {

struct span {
  char const* literal = nullptr;
  std::string copied_name = {};
  std::array<int, 2> arguments = {};
  std::thread::id thread = std::this_thread::get_id();
  std::chrono::steady_clock::time_point begin = std::chrono::steady_clock::now(), end = {};
};

std::mutex mutex;
std::vector<span> spans;

struct scope {
  ~scope() {
    open.end = std::chrono::steady_clock::now();
    std::lock_guard const held(mutex);
    spans.push_back(std::move(open));
  }
  span open;
};

void empty(std::int64_t count) {
  for (std::int64_t i = 0; i < count; ++i) {
    scope traced{{.literal = "empty"}};
    bench::unknown_work();
  }
}

void integers(std::int64_t count) {
  for (std::int64_t i = 0; i < count; ++i) {
    scope traced{
        {.literal = "integers", .arguments = {static_cast<int>(i), static_cast<int>(count)}}};
    bench::unknown_work();
  }
}

void name(std::int64_t count) {
  for (std::int64_t i = 0; i < count; ++i) {
    scope traced{{.copied_name = std::string(bench::run_time_name())}};
    bench::unknown_work();
  }
}

double dropped() { return bench::peer_span_count - static_cast<double>(spans.size()); }

}  // namespace

int main(int argc, char** argv) {
  return bench::run_peer({empty, integers, name}, dropped, argc, argv);
}
