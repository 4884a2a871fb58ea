// Uses the ring of own_ring.hpp.

#include "own_ring.hpp"

#include <thread>

struct census {
  static inline int old_spans = 0, new_spans = 0;

  static void write(tracelet::event const& e) {
    if (e.kind == tracelet::event_kind::span) ++(e.name == "old" ? old_spans : new_spans);
  }
};

using trace = tracelet::tracer<own_ring<65536>, tracelet::output::on_demand<census>>;

int main() {
  std::thread([] { TRACELET_SCOPE(trace, "old"); }).join();
  for (int i = 0; i < 10'000; ++i) TRACELET_SCOPE(trace, "new");
  TRACELET_CHECK(trace::dump());
  // storage::ring would have kept the thread that ended.
  TRACELET_CHECK(census::old_spans == 0);
  TRACELET_CHECK(census::new_spans > 3000 && census::new_spans < 4096);
}
