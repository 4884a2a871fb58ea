// Knows nothing of tracelet. It spends its time inside libc, on two threads, and with an argument
// behind a frame that is larger than what perf copies. With --wait it only waits, in two ways.

#include <condition_variable>
#include <cstdlib>
#include <string_view>
#include <thread>
#include <vector>

namespace {

int compare(void const* a, void const* b) {
  return *static_cast<int const*>(a) - *static_cast<int const*>(b);
}

}  // namespace

// Their names are the same in every compiler's symbols.
extern "C" {
void sort_rows();
void large_frame();
void take_a_nap();
void await_work();
}

[[gnu::noinline]] void sort_rows() {
  std::vector<int> rows(300'000);
  unsigned state = 1;
  for (int& row : rows) row = static_cast<int>((state = state * 1'664'525 + 1'013'904'223) >> 8U);
  std::qsort(rows.data(), rows.size(), sizeof(int), compare);
}

[[gnu::noinline]] void large_frame() {
  char bytes[100'000];
  sort_rows();
  asm volatile("" : : "r"(bytes) : "memory");
}

[[gnu::noinline]] void take_a_nap() {
  for (int i = 0; i < 3; ++i) std::this_thread::sleep_for(std::chrono::milliseconds(5));
}

[[gnu::noinline]] void await_work() {
  std::mutex mutex;
  std::unique_lock held(mutex);
  for (int i = 0; i < 3; ++i)
    std::condition_variable().wait_for(held, std::chrono::milliseconds(5));
}

int main(int count, char** words) {
  if (count > 1 && words[1] == std::string_view("--wait")) {
    take_a_nap();
    await_work();
    return 0;
  }
  count > 1 ? large_frame() : sort_rows();
  std::thread(sort_rows).join();
}
