// A program that has only core.hpp, and is linked with engine.cpp. It leaves recorded.json.

#include <tracelet/core.hpp>

using trace = tracelet::tracer<tracelet::output::json<"recorded.json">>;

int main(int argc, char** /*argv*/) {
  TRACELET_SCOPE(trace, "recorded", tracelet::arg<"count">(argc));
}
