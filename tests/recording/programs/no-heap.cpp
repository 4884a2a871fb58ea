#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <tracelet/tracelet.hpp>

namespace {
bool forbidden = false;

void* allocate(std::size_t size) {
  if (forbidden) _exit(3);
  // The C++ runtime asks for a little at start-up.
  alignas(16) static char heap[1 << 20];
  static std::size_t used = 0;
  used += (size + 15) / 16 * 16;
  return used <= sizeof heap ? heap + sizeof heap - used : nullptr;
}
}  // namespace

extern "C" void* malloc(std::size_t size) noexcept { return allocate(size); }
extern "C" void* calloc(std::size_t count, std::size_t size) noexcept {
  return allocate(count * size);
}
extern "C" void* realloc(void* /*old*/, std::size_t /*size*/) noexcept { _exit(4); }
extern "C" void free(void* /*block*/) noexcept {}
extern "C" void* mmap(void*, std::size_t, int, int, int, off_t) noexcept { _exit(5); }

using namespace tracelet;
using trace = tracer<storage::fixed<1 << 18>, output::on_demand<output::binary<>>>;

int main() {
  struct : byte_sink {
    bool write(std::string_view bytes) override {
      return ::write(file, bytes.data(), bytes.size()) == std::ssize(bytes);
    }
    int file = open("dump.tracelet", O_WRONLY | O_CREAT, 0666);
  } sink;

  forbidden = true;
  TRACELET_THREAD_NAME(trace, "main");
  trace::set_metadata("board", "rev. 2");
  TRACELET_SPAN(outer, trace, "outer");
  TRACELET_ANNOTATE(outer, arg<"text">("copied"));
  TRACELET_ASYNC(async, trace, "async");
  TRACELET_SCOPE_DYNAMIC(trace, "dynamic");
  TRACELET_COUNTER(trace, "counter", 1);
  for (int i = 0; i < 20'000; ++i) TRACELET_SCOPE(trace, "work", arg<"i">(i));
  bool const written{trace::dump(sink)};
  forbidden = false;
  return written ? 0 : 1;
}
