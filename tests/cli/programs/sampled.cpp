// Knows nothing of tracelet. It spends its time inside libc, on two threads, and with an argument
// behind a frame that is larger than what perf copies.

#include <cstdlib>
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

int main(int count, char** /*words*/) {
  count > 1 ? large_frame() : sort_rows();
  std::thread(sort_rows).join();
}
