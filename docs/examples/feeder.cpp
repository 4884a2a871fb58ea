// Feeds a track from a stand-in for a device, which reports its work late and in batches.

#include <algorithm>
#include <chrono>
#include <thread>
#include <tracelet/tracelet.hpp>
#include <utility>
#include <vector>

using trace = tracelet::tracer<>;

namespace {

struct finished_kernel {
  char const* name;
  std::uint64_t id, begin, end;
};

class simulated_device {
 public:
  static std::uint64_t now() {
    return static_cast<std::uint64_t>(
        std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count());
  }

  void launch(char const* name, std::uint64_t id, std::uint64_t length_ns) {
    free_from_ = std::max(free_from_, now() + 5000) + length_ns;
    finished_.push_back({name, id, free_from_ - length_ns, free_from_});
  }

  std::vector<finished_kernel> take_finished() { return std::exchange(finished_, {}); }
  std::uint64_t take_lost() { return std::exchange(lost_, 0); }

 private:
  std::vector<finished_kernel> finished_;
  std::uint64_t free_from_ = 0, lost_ = 0;
};

}  // namespace

int main() {
  simulated_device device;

  tracelet::track<trace> stream("GPU 0", simulated_device::now());
  tracelet::flush_hook const deliver(trace{}, [&] {
    for (finished_kernel const& k : device.take_finished()) {
      TRACELET_TRACK_SPAN(stream, k.name, k.begin, k.end, tracelet::flow_in(k.id));
    }
    trace::report_dropped(device.take_lost());
  });

  for (std::uint64_t id = 1; id <= 10; ++id) {
    TRACELET_SCOPE(trace, "layer");
    {
      TRACELET_SCOPE(trace, "prepare");
      std::this_thread::sleep_for(std::chrono::milliseconds(3));
    }
    TRACELET_SCOPE(trace, "matmul", tracelet::flow_out(id));
    device.launch("sgemm", id, 1'000'000);
  }
}
