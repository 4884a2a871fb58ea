// Spans that share a name. With an argument, the later site is hit first, and the other never.

#include <tracelet/core.hpp>

using trace = tracelet::tracer<tracelet::clock::manual>;

namespace {

void pass(std::uint64_t ns) { tracelet::clock::manual::advance(ns); }

#line 10 "disk.cpp"
struct disk {
  static void get(unsigned ns) {
    TRACELET_FUNCTION(trace);
    TRACELET_SCOPE(trace, "load");
    pass(ns);
  }
};

#line 10 "cache.cpp"
struct cache {
  static void get(unsigned ns) {
    TRACELET_FUNCTION(trace);
    TRACELET_SCOPE(trace, "load");
    pass(ns);
  }
  static void get() { TRACELET_FUNCTION(trace); }
};

}  // namespace

int main(int argc, char** /*argv*/) {
  for (std::uint64_t call = 0; call < 20; ++call) {
    TRACELET_SCOPE(trace, "server::get");
    if (argc == 1) disk::get(1000);
    cache::get(call == 7 ? 900'000 : 2000);
    cache::get();
  }
}
