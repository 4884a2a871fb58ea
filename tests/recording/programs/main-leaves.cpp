#include <pthread.h>

#include <tracelet/tracelet.hpp>

using trace = tracelet::tracer<tracelet::storage::streaming<>, tracelet::output::binary<>>;

int main() {
  TRACELET_INSTANT(trace, "last");
  pthread_exit(nullptr);
}
