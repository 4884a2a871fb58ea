#include <cstdio>
#include <tracelet/tracelet.hpp>

using trace = tracelet::tracer<>;

namespace {

int evaluated = 0;

void convolve(int channels) {
  TRACELET_SCOPE(trace, "convolve_span");
  TRACELET_CHECK(channels % 8 == 0, "secret message about ", ++evaluated);
}

}  // namespace

int main(int argc, char** /*argv*/) {
  try {
    convolve(argc);
  } catch (tracelet::check_error const& error) {
    std::printf("%u %u %d %s\n", error.code(), error.line(), evaluated, error.what());
  }
}
