// Records as many spans as its argument says, three deep, in the binary format.

#include <string>
#include <tracelet/tracelet.hpp>

using trace = tracelet::tracer<tracelet::output::binary<>>;

int main(int argc, char** argv) {
  for (long left = argc > 1 ? std::stol(argv[1]) : 0; left > 0; left -= 10) {
    TRACELET_SCOPE(trace, "step");
    for (int layer = 0; layer < 3; ++layer) {
      TRACELET_SCOPE(trace, "layer");
      { TRACELET_SCOPE(trace, "attend"); }
      { TRACELET_SCOPE(trace, "feed"); }
    }
  }
}
