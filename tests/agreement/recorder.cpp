// Records seeded random spans into own.json and own.tracelet, and prints their summary. Without a
// seed it records 10 ms on the host, and a track on which `graph` (8 ms) holds `kernel` (6 ms).

#include <random>
#include <string>
#include <thread>
#include <tracelet/tracelet.hpp>

namespace {

using clock_type = tracelet::clock::manual;
using trace =
    tracelet::tracer<clock_type, tracelet::output::tee<tracelet::output::json<"own.json">,
                                                       tracelet::output::binary<"own.tracelet">,
                                                       tracelet::output::summary<>>>;

class random_program {
 public:
  explicit random_program(unsigned seed) : random_(seed) {}

  /// Names recur, and a span may share its start or its end with its parent.
  void call(int depth) {
    TRACELET_SPAN_DYNAMIC(span, trace, std::string(1, "abcd"[random_() % 4]));
    clock_type::advance(step());
    for (auto children = depth < 4 ? random_() % 4 : 0; children > 0; --children) call(depth + 1);
    if (random_() % 4 == 0) launch();
    clock_type::advance(1 + step());
  }

 private:
  /// A device may report a graph before its kernels, or after them.
  void launch() {
    std::uint64_t const begin = device_now_ + step(), middle = begin + 1 + step();
    device_now_ = middle + 1 + step();
    bool const is_graph_first = random_() % 2 == 0;
    if (is_graph_first) TRACELET_TRACK_SPAN(stream_, "graph", begin, device_now_ + 1);
    TRACELET_TRACK_SPAN(stream_, "a", begin, middle);
    TRACELET_TRACK_SPAN(stream_, "kernel", middle, device_now_);
    if (!is_graph_first) TRACELET_TRACK_SPAN(stream_, "graph", begin, device_now_ + 1);
    ++device_now_;
  }

  std::uint64_t step() { return random_() % 3 * 100; }

  std::mt19937 random_;
  tracelet::track<trace> stream_{"GPU 0", 0};
  std::uint64_t device_now_ = 0;
};

}  // namespace

int main(int argc, char** argv) {
  clock_type::set(1'000'000);
  if (argc == 1) {
    tracelet::track<trace> stream("GPU 0", 0);
    TRACELET_SCOPE(trace, "host");
    clock_type::advance(10'000'000);
    TRACELET_TRACK_SPAN(stream, "graph", 1'000'000, 9'000'000);
    TRACELET_TRACK_SPAN(stream, "kernel", 2'000'000, 8'000'000);
    return 0;
  }
  random_program program(static_cast<unsigned>(std::stoul(argv[1])));
  for (int turn = 0; turn < 20; ++turn) {
    TRACELET_ASYNC(request, trace, "request");
    program.call(0);
    std::thread([&] { program.call(0); }).join();
  }
}
