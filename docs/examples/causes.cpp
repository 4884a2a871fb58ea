// Records what `tracelet slowest` needs to name a cause.

#include <mutex>
#include <tracelet/tracelet.hpp>

using trace = tracelet::tracer<>;

tracelet::traced_mutex<trace, "kv_cache", std::mutex> cache_mutex;

void next_token() {
  TRACELET_SCOPE(trace, "token", tracelet::usage());
  std::scoped_lock const held(cache_mutex);
}

int main() {
  for (int token = 0; token < 10; ++token) next_token();
}
