// Two requests wait in a queue, and are then computed together on another thread.

#include <thread>
#include <tracelet/tracelet.hpp>
#include <vector>

using trace = tracelet::tracer<>;
using tracelet::part_of;

namespace {

void compute(std::vector<tracelet::span_context> const& requests) {
  TRACELET_SCOPE(trace, "batch", part_of(requests));
  TRACELET_SCOPE(trace, "matmul");
}

}  // namespace

int main() {
  TRACELET_ASYNC(first, trace, "request");
  TRACELET_ASYNC(queued, trace, "queued", part_of(first.context()));
  TRACELET_ASYNC(second, trace, "request");
  queued.end();
  std::thread(compute, std::vector{first.context(), second.context()}).join();
}
