// Records spans three deep, in the binary format.
// Usage: benchmark-nested SPANS [THREADS]

#include <string>
#include <thread>
#include <tracelet/tracelet.hpp>
#include <vector>

using trace = tracelet::tracer<tracelet::output::binary<>>;

namespace {

void record(long spans) {
  for (long left = spans; left > 0; left -= 10) {
    TRACELET_SCOPE(trace, "step");
    for (int layer = 0; layer < 3; ++layer) {
      TRACELET_SCOPE(trace, "layer");
      { TRACELET_SCOPE(trace, "attend"); }
      { TRACELET_SCOPE(trace, "feed"); }
    }
  }
}

}  // namespace

int main(int argc, char** argv) {
  long const spans = argc > 1 ? std::stol(argv[1]) : 0, threads = argc > 2 ? std::stol(argv[2]) : 1;
  std::vector<std::jthread> others;
  for (long made = 1; made < threads; ++made) others.emplace_back(record, spans / threads);
  record(spans / threads);
}
