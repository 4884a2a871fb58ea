// A flight recorder: always on, and written only when a frame takes over 33 ms.

#include <chrono>
#include <future>
#include <thread>
#include <tracelet/tracelet.hpp>

using namespace std::chrono_literals;

using namespace tracelet;
using trace = tracer<storage::ring<>, output::on_demand<output::json<"slow-frame-{n}.json">>>;

void draw(int frame) {
  TRACELET_SCOPE(trace, "frame", arg<"number">(frame));
  if (frame == 70) {
    TRACELET_SCOPE(trace, "load texture");
    std::this_thread::sleep_for(40ms);
  }
}

int main() {
  std::future<status> writing;
  for (int frame = 0; frame < 100; ++frame) {
    auto const start = std::chrono::steady_clock::now();
    draw(frame);
    bool const is_idle = !writing.valid() || writing.wait_for(0s) == std::future_status::ready;
    if (std::chrono::steady_clock::now() - start > 33ms && is_idle) {
      // Another thread writes the file, while this one goes on drawing and recording.
      writing = std::async(std::launch::async, [] { return trace::dump(); });
    }
  }
  TRACELET_CHECK(writing.get().path().starts_with("slow-frame-"));
}
