#include <cstdlib>
#include <tracelet/tracelet.hpp>

using namespace tracelet;
using trace = tracer<storage::streaming<8192, when_full::wait>, output::binary<>>;

// Not inlined, or GCC would see `free` beside `new` and warn of a mismatch.
[[gnu::noinline]] void* operator new(std::size_t size) {
  TRACELET_ALLOC(trace, "heap", size);
  return std::malloc(size);
}
[[gnu::noinline]] void operator delete(void* block) noexcept { std::free(block); }
[[gnu::noinline]] void operator delete(void* block, std::size_t /*size*/) noexcept {
  std::free(block);
}

int main() {
  for (int i = 0; i < 10'000; ++i) operator delete(operator new(1));
  return trace::dump("dump.tracelet") ? 0 : 1;
}
