// Makes tokens, of which one has to wait for another thread's lock.

#include <chrono>
#include <future>
#include <mutex>
#include <thread>
#include <tracelet/tracelet.hpp>

using trace = tracelet::tracer<>;

tracelet::traced_mutex<trace, "kv_cache", std::mutex> cache_mutex;

void next_token() {
  TRACELET_SCOPE(trace, "token", tracelet::usage());
  std::scoped_lock const held(cache_mutex);
}

void evict(std::promise<void>& has_lock) {
  TRACELET_THREAD_NAME(trace, "evictor");
  TRACELET_SCOPE(trace, "evict");
  std::scoped_lock const held(cache_mutex);
  has_lock.set_value();
  std::this_thread::sleep_for(std::chrono::milliseconds(45));
}

int main() {
  for (int i = 0; i < 30; ++i) next_token();
  std::promise<void> has_lock;
  std::thread evictor(evict, std::ref(has_lock));
  has_lock.get_future().wait();
  for (int i = 0; i < 30; ++i) next_token();
  evictor.join();
}
