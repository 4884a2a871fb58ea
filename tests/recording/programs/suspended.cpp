// To this program's steady clock, a pause is a suspend: it stands still, and the counter runs on.

#include <sys/syscall.h>
#include <unistd.h>

#include <tracelet/tracelet.hpp>

namespace {

using trace = tracelet::tracer<>;
using tracelet::detail::platform::steady_ns;

time_t seconds_asleep = 0;

void work() {
  TRACELET_SPAN(span, trace, "work");
  std::uint64_t const start = steady_ns();
  usleep(50'000);
  TRACELET_ANNOTATE(span, tracelet::arg<"ns">(steady_ns() - start));
}

}  // namespace

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" int clock_gettime(clockid_t clock, timespec* now) noexcept {
  auto const result = static_cast<int>(syscall(SYS_clock_gettime, clock, now));
  if (clock == CLOCK_MONOTONIC) now->tv_sec -= seconds_asleep;
  return result;
}

int main() {
  work();
  sleep(1);
  seconds_asleep = 1;
  work();
}
